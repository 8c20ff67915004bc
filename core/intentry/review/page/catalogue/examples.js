// The examples of one intent, or of all: search, add, relabel and remove.

import { blank, button, form, h, searchBox, tag, words } from "../parts/dom.js";
import { OUT_OF_SCOPE, counted, intentName, number, some } from "../parts/format.js";
import { exclusively } from "../parts/guard.js";
import { useKeys } from "../parts/keys.js";
import { useMarks } from "../parts/rows.js";
import { toast } from "../parts/toast.js";
import { link, stay, withParameters, withQuery } from "../session/address.js";
import { change } from "../session/changes.js";
import { useData } from "../session/data.js";
import { label, relabel } from "../session/labelling.js";
import { loaded } from "../session/problems.js";
import {
  deleteIntent,
  mergeIntent,
  renameIntent,
  reopenCandidate,
  restoreIntent,
} from "./entries.js";

const PAGE = 100;
const FEWEST = 5; // as `intentry check` has it
const focus = (name) => document.querySelector(`#detail ${name}`)?.select();

/** `intent` is the entry's id, out_of_scope, or null for all. `rivals` are the names it clashes with. */
export function Examples({ bot, entry, intent, rivals, query: { q = "", offset: from, aside } }) {
  const isIntent = entry.status === "intent";
  const isRejected = entry.status === "rejected";
  const offset = Number(from) || 0;
  const status = isRejected || aside ? "set_aside" : null;
  const found = useData(withQuery("/examples", { intent, q, status, offset, limit: PAGE }));
  const marks = useMarks(`${status}${offset}`, found.data?.examples ?? []);
  const show = (changed) => stay(withParameters({ offset: null, ...changed }));

  const labels = (examples) => examples.map((one) => one.intent ?? OUT_OF_SCOPE);
  const move = (examples) =>
    relabel(
      bot,
      examples.map(({ text }) => text),
      labels(examples),
      { except: intent && !status ? examples[0].intent : undefined },
      marks.clear,
    );
  const remove = (examples) =>
    change(
      "DELETE",
      withQuery("/examples", {
        id: examples.map(({ id }) => id),
        replaces: [...new Set(labels(examples))],
      }),
    ).then(marks.clear);
  const onTargets = (act) => () =>
    marks.targets().length
      ? act(marks.targets())
      : toast("Press E to go to the examples, and Space to mark some.");
  const canAdd = isIntent || intent === OUT_OF_SCOPE;
  const addTexts = (texts) => label(texts, isIntent ? entry.name : null);
  const add = async (values, element) => {
    if (values.get("text").trim()) await addTexts([values.get("text")]);
    element.reset();
  };
  // A box of one line would join the lines of a pasted list into one example.
  const onPaste = (event) => {
    const lines = event.clipboardData
      .getData("text")
      .split(/\r?\n/)
      .filter((line) => line.trim());
    if (lines.length < 2) return;
    event.preventDefault();
    exclusively(() => addTexts(lines));
  };
  useKeys([
    [["/"], "Search the examples", () => focus("[type=search]")],
    canAdd && [["a"], "Add an example", () => focus("[name=text]")],
    [["m"], "Relabel the marked examples, or the current one", onTargets(move)],
    [["d"], "Remove the marked examples, or the current one", onTargets(remove)],
    isIntent && [["r"], "Rename the intent", () => renameIntent(entry)],
    isIntent && [["g"], "Merge the intent into another", () => mergeIntent(entry, bot.intents)],
    isIntent && [["x"], "Delete the intent", () => deleteIntent(entry)],
  ]);

  const row = (example) =>
    h(
      "li.row.message.example",
      { key: example.id },
      marks.box(example),
      words(example.text),
      example.conflict && tag("two labels", "bad"),
      example.pending && h("span.dot.warn", { title: "Not served yet" }),
      !intent &&
        h(
          "a.tag",
          { href: link("intents", example.intent_id ?? OUT_OF_SCOPE), tabIndex: -1 },
          intentName(example.intent),
        ),
      button("Relabel", () => move([example]), { kind: "quiet.on-hover.optional", tabIndex: -1 }),
      button("Remove", () => remove([example]), { kind: "quiet.on-hover.optional", tabIndex: -1 }),
    );
  const list = ({ examples, total }) => [
    h(
      "ul.scroll.grow",
      { key: `${q}${offset}` },
      examples.map(row),
      !examples.length &&
        h(
          "li",
          q
            ? blank("No example has those words", "Try fewer.")
            : blank("No examples", canAdd && "Type one above, or paste a list."),
        ),
    ),
    h(
      "footer.row.wrap",
      h(
        "span.soft.grow",
        total > PAGE
          ? `${number(offset + 1)}–${number(offset + examples.length)} of ${number(total)}`
          : counted(total, "example"),
      ),
      isIntent &&
        (entry.set_aside > 0 || aside) &&
        button(
          aside ? "Show those in use" : `${entry.set_aside} set aside`,
          () => show({ aside: aside ? null : 1 }),
          { kind: "quiet" },
        ),
      offset > 0 && button("Previous", () => show({ offset: Math.max(0, offset - PAGE) })),
      offset + PAGE < total && button("Next", () => show({ offset: offset + PAGE })),
    ),
  ];
  return [
    h(
      "header.stack",
      h(
        "div.row.wrap.entry-tools",
        h("h2.title", entry.name),
        marks.marked.length
          ? [
              button(`Relabel ${marks.marked.length}…`, onTargets(move), {
                key: "M",
                kind: "primary",
              }),
              button(`Remove ${marks.marked.length}`, onTargets(remove), { key: "D" }),
              button("Unmark", marks.clear, { kind: "quiet" }),
            ]
          : entryTools(entry, bot),
      ),
      notices(entry, bot, rivals),
      h(
        "div.row.wrap.filters",
        canAdd &&
          form(
            "form.row.title",
            add,
            h("input.grow", {
              type: "text",
              name: "text",
              dir: "auto",
              autocomplete: "off",
              placeholder: "Add an example, or paste a list",
              "aria-label": "New example",
              onPaste,
            }),
            h("button", "Add"),
          ),
        searchBox("Search the examples", q, (q) => show({ q })),
      ),
    ),
    loaded(found, list),
  ];
}

function entryTools(entry, bot) {
  if (entry.status === "intent") {
    return [
      button("Rename", () => renameIntent(entry), { key: "R" }),
      button("Merge…", () => mergeIntent(entry, bot.intents), { key: "G" }),
      button("Delete", () => deleteIntent(entry), { key: "X" }),
    ];
  }
  if (entry.status !== "rejected") return null;
  return entry.set_aside || entry.withdrawn
    ? button("Restore", () => restoreIntent(entry), { kind: "primary" })
    : [
        button("Make it an intent", () => restoreIntent(entry)),
        button("Let runs propose it again", () => reopenCandidate(entry)),
      ];
}

function notices(entry, bot, rivals) {
  const successor = bot.intents.find(({ id }) => id === entry.likely_renamed_to);
  const gone = entry.withdrawn
    ? "The latest export no longer had it."
    : "It was deleted or rejected.";
  if (entry.status === "rejected") {
    return h(
      "div.notice.row.wrap",
      h(
        "p.title",
        `${gone} No model learns it.`,
        successor && ` It seems to have been renamed to ${successor.name}.`,
      ),
      successor && button("Merge…", () => mergeIntent(entry, bot.intents, successor.name)),
    );
  }
  return (
    entry.status === "intent" && [
      rivals &&
        h(
          "p.notice.bad",
          `It clashes with ${some([...rivals], 4)}. `,
          h("a", { href: link("intents", "clashes") }, "See the clashes"),
        ),
      entry.examples < FEWEST &&
        h(
          "p.notice.warn",
          `It has ${counted(entry.examples, "example")}. Give it ${FEWEST} or more, in different words.`,
        ),
    ]
  );
}
