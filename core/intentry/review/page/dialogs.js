// Toasts, and the dialogs that ask for a name, a choice or a confirmation.

let toastTimer;

function toast(message, tone = "") {
  Object.assign($("#toast"), { textContent: message, className: tone });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill($("#toast")), tone ? 10_000 : 4000);
}

/** Runs one change at a time, so that a second key press cannot act on a stale screen. */
async function exclusively(change) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  try {
    await change();
  } finally {
    document.body.ariaBusy = "false";
  }
}

/** A form in a dialog. It stays open, and shows the cause, when `submit` is refused. */
function ask(title, children, confirm, submit) {
  const problem = h("p.notice.bad", { role: "alert", hidden: true });
  const onsubmit = (event) => {
    event.preventDefault();
    exclusively(async () => {
      try {
        await submit();
        dialog.close();
      } catch (error) {
        if (error.status === 409 || error.status === 401) {
          dialog.close();
          throw error;
        }
        fill(problem, error.message).hidden = false;
      }
    });
  };
  const footer = h(
    "div.row",
    h("span.grow"),
    button("Cancel", () => dialog.close()),
    h("button.primary", confirm),
  );
  const dialog = openDialog(title, h("form.stack", { onsubmit }, children, problem, footer));
  return dialog;
}

function askName(title, current, suggestions, submit) {
  const input = h("input", {
    type: "text",
    value: current,
    required: true,
    maxlength: 100,
    "aria-label": "Name",
  });
  const use = (name) => {
    input.value = name;
    input.focus();
  };
  const others = suggestions.map((name) => button(name, () => use(name)));
  ask(title, [input, others.length > 0 && h("div.row.wrap.small", others)], "Rename", () =>
    submit(input.value),
  );
  input.select();
}

/** `choices` are {name, note}, the likeliest first. Typing narrows them, and arrows pick one. */
function askChoice(title, choices, confirm, submit) {
  let shown = [];
  let place = 0;
  const list = h("ul.stack.tight", { role: "listbox" });
  const draw = (at) => {
    const wanted = input.value.toLowerCase();
    shown = choices.filter(({ name }) => name.toLowerCase().includes(wanted)).slice(0, 8);
    place = Math.max(0, Math.min(at, shown.length - 1));
    const item = ({ name, note }, row) =>
      h(
        "li.choice",
        { role: "option", "aria-selected": String(row === place), onclick: () => draw(row) },
        h("strong.grow.clip", name),
        h("span.soft.small", note),
      );
    fill(list, shown.map(item));
    input.focus();
  };
  const onkeydown = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    draw(place + by);
  };
  const input = h("input", {
    type: "text",
    placeholder: "Search",
    "aria-label": "Search",
    oninput: () => draw(0),
    onkeydown,
  });
  ask(title, [input, list], confirm, () => {
    if (!shown.length) throw new Error("No intent or candidate has that name.");
    return submit(shown[place]);
  });
  draw(0);
}
