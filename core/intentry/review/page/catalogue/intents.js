// Intents: the catalogue's list beside one intent's examples, all examples, or the clashes.

import { useState } from "preact/hooks";
import { fileButton } from "../files/choosing.js";
import { importFiles } from "../files/importing.js";
import { blank, button, h, heading, linkButton, searchBox } from "../parts/dom.js";
import { OUT_OF_SCOPE, counted, number, sum } from "../parts/format.js";
import { DOWN, UP, useKeys } from "../parts/keys.js";
import { chooser, focusedRow, leaveRows, moveFocus, neighbour } from "../parts/rows.js";
import { link, stay } from "../session/address.js";
import { loaded } from "../session/problems.js";
import { clashCount, clashesPanel, clashingIntents, useClashes } from "./clashes.js";
import { askToExport, createIntent } from "./entries.js";
import { Examples } from "./examples.js";

const ALL = "all";
const CLASHES = "clashes";
const QUICKLY_CHECKED = 2000; // examples; with more, only the clashes' own panel follows each change

export function Intents({ bot, parts: [chosenId = ALL], query }) {
  const [filter, setFilter] = useState("");
  const total = sum(bot.intents.map(({ examples }) => examples));
  const clashes = useClashes(bot, chosenId === CLASHES || total <= QUICKLY_CHECKED);
  const clashing = clashingIntents(clashes.data);
  const outOfScope = bot.catalogue.data?.out_of_scope ?? 0;
  const sets = [
    { id: ALL, name: "All examples", examples: total + outOfScope, isSet: true },
    { id: CLASHES, name: "Clashes", examples: clashCount(clashes.data), isSet: true },
    { id: OUT_OF_SCOPE, name: "Out of scope", examples: outOfScope, isSet: true },
  ];
  const entries = [...bot.intents, ...bot.entries.filter(({ status }) => status === "rejected")];
  const plain = (name) => name.toLowerCase().replaceAll(/[\s_-]/g, "");
  const listed = [
    ...(filter ? [] : sets),
    ...entries.filter(({ name }) => plain(name).includes(plain(filter))),
  ];
  const chosen = [...sets, ...entries].find(({ id }) => id === chosenId);
  const choose = (id) => stay(link("intents", id));
  const move = (by) => () =>
    focusedRow() ? moveFocus(by) : choose(neighbour(listed, chosenId, by));
  useKeys([
    [DOWN, "Next intent or example", move(1)],
    [UP, "Previous intent or example", move(-1)],
    [["e", "ArrowRight"], "Go to the examples, where Space marks one", () => moveFocus(0)],
    [["Escape", "ArrowLeft"], "Back to the intents", leaveRows],
    [["n"], "New intent", createIntent],
  ]);

  const item = ({ id, name, examples, isSet, status, pending }) =>
    h(
      "div.row.entry",
      { is: { set: isSet, rejected: status === "rejected" } },
      h("span.grow.clip", { title: name }, name),
      status === "intent" &&
        clashing.has(name) &&
        h("span.flag.bad.toned", { title: "It clashes with another intent" }, "clash"),
      pending && h("span.dot.warn", { title: "It has changes that are not served yet" }),
      status !== "rejected" &&
        examples !== undefined &&
        h(
          "span.number.small",
          { is: id === CLASHES && examples ? { tag: true, bad: true } : { soft: true } },
          number(examples),
        ),
    );
  const panel = () => {
    if (chosenId === CLASHES) return clashesPanel(bot, clashes);
    if (!chosen) return missing(bot, chosenId);
    const intent = chosenId === ALL ? null : chosenId;
    const rivals = clashing.get(chosen.name);
    return h(Examples, { key: chosenId, bot, entry: chosen, intent, rivals, query });
  };
  return h(
    "div.stack.fills.intents",
    heading(
      "Intents",
      bot.catalogue.data &&
        `${counted(bot.intents.length, "intent")} with ${counted(total, "example")}.`,
      button("Export", askToExport, { kind: "quiet" }),
      fileButton("Import", importFiles, { name: "exports", kind: "quiet" }),
      button("New intent", createIntent, { key: "N", kind: "primary" }),
    ),
    loaded(bot.catalogue, () =>
      h(
        "div.columns",
        h(
          "section.card.panel",
          h("header.row", searchBox("Find an intent", filter, setFilter)),
          chooser("Intents", listed, chosenId, choose, item),
        ),
        h("section.card.panel", { id: "detail" }, panel()),
      ),
    ),
  );
}

function missing({ entries }, id) {
  const entry = entries.find((one) => one.id === id);
  const holder = entries.find((one) => one.id === entry?.merged_into);
  return holder
    ? blank(
        `${entry.name} was merged`,
        `Its examples went to ${holder.name}.`,
        linkButton(`Open ${holder.name}`, link("intents", holder.id), "primary"),
      )
    : blank(
        "There is no such intent",
        "The change that made it may have been undone.",
        linkButton("All examples", link("intents"), "primary"),
      );
}
