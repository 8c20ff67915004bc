// Dialogs that tell, or ask for a confirmation, a name or a choice.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { button, field, form, h, redraw } from "./dom.js";
import { plainly } from "./wording.js";

const CHOICES_SHOWN = 50;
let dialogs = [];
let opened = 0;

/** `Body` is a component. It gets `close`, and marks with `autofocus` where to start. */
export function openDialog(title, Body, kind = "") {
  dialogs.push({ id: ++opened, title, Body, kind });
  redraw();
}

export function closeDialogs() {
  dialogs = [];
  redraw();
}

export const Dialogs = () => dialogs.map((dialog) => h(Dialog, { key: dialog.id, dialog }));

function Dialog({ dialog }) {
  const element = useRef();
  useLayoutEffect(() => {
    element.current.showModal();
    element.current.querySelector("input[autofocus]")?.select();
  }, []);
  const remove = () => {
    dialogs = dialogs.filter((other) => other !== dialog);
    redraw();
  };
  const close = () => {
    element.current?.close(); // which gives the focus back
    remove();
  };
  return h(
    `dialog.${dialog.kind}`,
    { ref: element, "aria-label": dialog.title, onClose: remove },
    h("div.stack", h("h2", dialog.title), h(dialog.Body, { close })),
  );
}

/** `choices` are [label, action] pairs, which close it too. */
export function tell(title, body, ...choices) {
  openDialog(title, ({ close }) => [
    typeof body === "string" ? h("p", { role: "alert" }, body) : body,
    h(
      "footer.row.wrap",
      choices.map(([label, act]) => button(label, () => (close(), act()))),
      button("Close", close, { kind: "primary", autofocus: true }),
    ),
  ]);
}

/** A dialog's form. Input that is refused stays, with the cause; other failures close it. */
export function Asking({ close, confirm, submit, risky, ready = true, children }) {
  const [problem, setProblem] = useState();
  const send = async (values) => {
    try {
      await submit(values);
    } catch (error) {
      if (![401, 404, 409].includes(error.status)) return setProblem(plainly(error.message));
      close();
      throw error;
    }
    close();
  };
  return form(
    "form.stack",
    send,
    children,
    problem && h("p.notice.bad", { role: "alert" }, problem),
    h(
      "footer.row.wrap",
      button("Cancel", close, { autofocus: risky }),
      h(`button.${risky ? "danger" : "primary"}`, { autofocus: true, disabled: !ready }, confirm),
    ),
  );
}

/** If it is `risky`, Enter cancels. */
export function ask(title, body, confirm, submit, { risky } = {}) {
  const children = typeof body === "string" ? h("p", body) : body;
  openDialog(title, ({ close }) => h(Asking, { close, confirm, submit, risky }, children));
}

export function askText(
  title,
  { label = "Name", about, value, suggestions = [], most = 100 },
  confirm,
  submit,
) {
  const props = { name: "text", defaultValue: value, maxLength: most, autocomplete: "off" };
  const use = (text) => {
    Object.assign(document.querySelector("dialog [name=text]"), { value: text }).focus();
  };
  const body = [
    about && h("p.soft", about),
    field(label, h("input", { ...props, type: "text", required: true, autofocus: true })),
    suggestions.length > 0 &&
      h(
        "div.row.wrap.small",
        suggestions.map((text) => button(text, () => use(text))),
      ),
  ];
  ask(title, body, confirm, (values) => {
    const text = values.get("text").trim();
    if (!text) throw new Error(`The ${label.toLowerCase()} cannot be empty.`);
    return submit(text);
  });
}

/**
 * `choices` are {name, note}, the likeliest first. Typing narrows them, and Enter or a click takes one.
 * `other` may make one more choice from what has been typed.
 */
export function askChoice(title, { choices, about, other, hint = "Search" }, confirm, submit) {
  const spaced = (name) => name.toLowerCase().replaceAll(/[_-]/g, " ");
  const reveal = (element) => element?.scrollIntoView({ block: "nearest" });

  function Choosing({ close }) {
    const [typed, setTyped] = useState("");
    const [place, setPlace] = useState(0);
    let picked = place; // a click submits before the next drawing
    const wanted = spaced(typed.trim());
    const exact = choices.filter(({ name }) => spaced(name) === wanted);
    const partial = choices.filter(
      (one) => !exact.includes(one) && spaced(one.name).includes(wanted),
    );
    const shown = [...exact, ...partial].slice(0, CHOICES_SHOWN);
    if (other && wanted && !exact.length) shown.push(other(typed.trim()));
    const onKeyDown = (event) => {
      const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!by) return;
      event.preventDefault();
      setPlace(Math.max(0, Math.min(place + by, shown.length - 1)));
    };
    const option = ({ name, note }, row) =>
      h(
        "li.choice",
        {
          id: `choice-${row}`,
          role: "option",
          "aria-selected": row === place,
          ref: row === place ? reveal : null,
          onMouseDown: (event) => event.preventDefault(), // the search keeps the focus
          onClick: ({ currentTarget }) => {
            setPlace((picked = row));
            currentTarget.closest("form").requestSubmit();
          },
        },
        h("strong.grow.clip", name),
        h("span.soft.small", note),
      );
    return h(
      Asking,
      { close, confirm, ready: shown.length > 0, submit: () => submit(shown[picked]) },
      about && h("p.soft", about),
      h("input", {
        type: "text",
        role: "combobox",
        autofocus: true,
        autocomplete: "off",
        maxLength: 100,
        placeholder: hint,
        "aria-label": "Search",
        "aria-expanded": true,
        "aria-controls": "choices",
        "aria-activedescendant": `choice-${place}`,
        onInput: (event) => (setTyped(event.target.value), setPlace(0)),
        onKeyDown,
      }),
      h(
        "ul.stack.tight.choices",
        { id: "choices", role: "listbox", tabIndex: -1 },
        shown.map(option),
      ),
      !shown.length && h("p.soft", "Nothing has that name."),
    );
  }
  openDialog(title, Choosing);
}
