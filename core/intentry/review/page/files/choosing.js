// Choosing files, and answering what the service could not tell about one.

import { useState } from "preact/hooks";
import { button, field, h, select } from "../parts/dom.js";
import { Mistake } from "../parts/guard.js";
import { icon } from "../parts/icons.js";

const EVERYONE = "everyone";
const ENCODINGS = [
  ["windows-1252", "Western European (Windows-1252)"],
  ["windows-1250", "Central European (Windows-1250)"],
  ["windows-1251", "Cyrillic (Windows-1251)"],
  ["windows-1253", "Greek (Windows-1253)"],
  ["windows-1254", "Turkish (Windows-1254)"],
  ["windows-1255", "Hebrew (Windows-1255)"],
  ["windows-1256", "Arabic (Windows-1256)"],
  ["windows-1257", "Baltic (Windows-1257)"],
  ["mac-roman", "Western European (Mac)"],
  ["cp932", "Japanese (Shift JIS)"],
  ["cp949", "Korean (Windows-949)"],
  ["gb18030", "Simplified Chinese (GB 18030)"],
  ["big5", "Traditional Chinese (Big5)"],
];

// A file that misses its mark would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

const filePicker = (take, props) =>
  h("input", {
    type: "file",
    hidden: true,
    onChange: ({ target }) => {
      const files = [...target.files];
      target.value = "";
      if (files.length) take(files);
    },
    ...props,
  });

/** A button that gives `take` the chosen files. */
export function fileButton(label, take, { name, kind, multiple = true }) {
  const open = () => document.querySelector(`input[type=file][name="${name}"]`).click();
  return [button(label, open, { kind }), filePicker(take, { name, multiple })];
}

export function DropZone({ name, title, about, label, take, children }) {
  const [over, setOver] = useState(false);
  const onDrop = ({ dataTransfer }) => {
    setOver(false);
    if (dataTransfer.files.length) take([...dataTransfer.files]);
  };
  return h(
    "section.card.stack.drop-zone",
    { is: { over }, onDragOver: () => setOver(true), onDragLeave: () => setOver(false), onDrop },
    icon("upload"),
    h("h2", title),
    h("p.soft", about),
    fileButton(label, take, { name }),
    children,
  );
}

/** The controls for `problem`; for any other failure, all of them, folded away. */
export function readingFields({ code, choices } = {}, { labelled, options }) {
  const kinds = labelled ? ["text", "intent"] : ["text"];
  const title = (kind) => `The column with the ${kind === "text" ? "messages" : "intents"}`;
  const encoding = (first) =>
    field(
      "Its encoding",
      select([...first, ...ENCODINGS], { name: "encoding", initial: options.encoding }),
    );
  if (code === "unclear_encoding") return encoding([]);
  const unclear = { unclear_column: "text", unclear_intent_column: "intent" }[code];
  // If a choice from the list was refused too, a number can be typed.
  if (unclear && choices?.length && !options[`${unclear}_column`]) {
    const columns = choices.map((name, at) => [`${at}`, name]);
    const list = (kind) =>
      select([["", kind === unclear ? "Choose one" : "Found by its name"], ...columns], {
        name: `${kind}_place`,
        required: kind === unclear,
      });
    return [
      h(
        "div.fields",
        kinds.map((kind) => field(title(kind), list(kind))),
      ),
      h(
        "label.row",
        h("input", { type: "checkbox", name: "no_heading" }),
        "The first row is a message, not a heading",
      ),
    ];
  }
  if (code === "unclear_customer" && choices?.length) {
    const sender = (name) =>
      h(
        "label.choice",
        h("input", { type: "checkbox", name: "customer", value: name }),
        h("span.clip", name),
      );
    const side = [
      ["", "Read only the messages of"],
      ["not:", "Read all but the messages of"],
      [EVERYONE, "Read everyone's messages"],
    ];
    return [
      h("p", select(side, { name: "side", "aria-label": "Whose messages to read" })),
      h("div.row.wrap.choices", choices.map(sender)),
    ];
  }
  const column = (kind) => {
    const name = `${kind}_column`;
    const props = { type: "text", name, maxLength: 200, defaultValue: options[name] };
    return field(
      title(kind),
      h("input", { ...props, placeholder: "Its name, or its number from 1" }),
    );
  };
  return h(
    "details",
    { open: Boolean(unclear) },
    h("summary", "Say how to read it"),
    h("div.fields", kinds.map(column), encoding([["", "UTF-8 or UTF-16"]])),
  );
}

/** The upload's parameters, from those controls. */
export function readingOptions(values, { choices } = {}) {
  const options = {};
  for (const name of ["text_column", "intent_column", "encoding"]) {
    if (values.has(name)) options[name] = values.get(name).trim();
  }
  for (const kind of ["text", "intent"].filter((one) => values.get(`${one}_place`))) {
    const place = Number(values.get(`${kind}_place`));
    options[`${kind}_column`] = values.has("no_heading") ? `${place + 1}` : choices[place];
  }
  if (values.has("side")) {
    const side = values.get("side");
    options.customer =
      side === EVERYONE ? [side] : values.getAll("customer").map((name) => side + name);
    if (!options.customer.length)
      throw new Mistake("Mark at least one sender, or read everyone's messages.");
  }
  return options;
}
