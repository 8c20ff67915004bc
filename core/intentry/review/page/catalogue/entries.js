// What can be done to a whole intent. Each is refused if someone has changed it since it was drawn.

import { ask, askChoice, askText } from "../parts/dialogs.js";
import { field, h, select } from "../parts/dom.js";
import { counted } from "../parts/format.js";
import { go, link } from "../session/address.js";
import { download } from "../session/api.js";
import { change } from "../session/changes.js";

const EXPORTS = { csv: ["CSV", "csv"], rasa: ["Rasa YAML", "yml"], jsonl: ["JSON Lines", "jsonl"] };

const patch = (entry, body) =>
  change("PATCH", `/intents/${encodeURIComponent(entry.id)}`, { ...body, change: entry.change });

export const createIntent = () =>
  askText("New intent", {}, "Create", async (name) => {
    const { id } = await change("POST", "/intents", { name });
    go(link("intents", id));
  });

export const renameIntent = (entry) =>
  askText(`Rename ${entry.name}`, { value: entry.name }, "Rename", (name) =>
    patch(entry, { name }),
  );

export const restoreIntent = (entry) => patch(entry, { status: "intent" });
export const reopenCandidate = (entry) => patch(entry, { status: "candidate" });

export function deleteIntent(entry) {
  const about = `Its ${counted(entry.examples, "example")} will be set aside, and the next model will not answer with it. It can be restored.`;
  ask(`Delete ${entry.name}?`, about, "Delete", () => patch(entry, { status: "rejected" }), {
    risky: true,
  });
}

/** `first` is the name to offer first. */
export function mergeIntent(entry, intents, first) {
  const choices = intents
    .filter(({ id }) => id !== entry.id)
    .map(({ id, name, examples }) => ({ id, name, note: counted(examples, "example") }))
    .sort((a, b) => (b.name === first) - (a.name === first));
  const about = `Its examples go to the intent that you choose, and the next model answers with that name in place of ${entry.name}.`;
  askChoice(`Merge ${entry.name} into…`, { choices, about }, "Merge", async ({ id }) => {
    await patch(entry, { merge_into: id });
    go(link("intents", id));
  });
}

export function askToExport() {
  const sets = [
    ["examples", "All examples"],
    ["accepted", "Only those that came from logs"],
  ];
  const formats = Object.entries(EXPORTS).map(([format, [label]]) => [format, label]);
  const body = h(
    "div.fields",
    field("What", select(sets, { name: "set" })),
    field("Format", select(formats, { name: "format" })),
  );
  ask("Export", body, "Download", (values) => {
    const { set, format } = Object.fromEntries(values);
    return download(`/${set}/export?format=${format}`, `${set}.${EXPORTS[format][1]}`);
  });
}
