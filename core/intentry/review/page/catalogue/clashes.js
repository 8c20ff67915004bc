// Where intents clash, each finding with the control that settles it.

import { useLayoutEffect, useState } from "preact/hooks";
import { blank, button, h, linkButton, tag, words } from "../parts/dom.js";
import { intentName, percent } from "../parts/format.js";
import { link } from "../session/address.js";
import { useData } from "../session/data.js";
import { label, relabel } from "../session/labelling.js";
import { loaded } from "../session/problems.js";
import { mergeIntent } from "./entries.js";

/** They can take seconds to find, so nothing waits for them, and one search runs at a time. */
export function useClashes(bot, followsChanges) {
  const revision = bot.catalogue.data?.revision;
  const [at, setAt] = useState();
  const query = useData(bot.model && at !== undefined ? `/clashes?at=${at}` : null, {
    fixed: true,
    slow: true,
  });
  const isDue = at === undefined || (followsChanges && query.fresh);
  useLayoutEffect(() => void (isDue && setAt(revision)), [isDue, revision]);
  return query;
}

export const clashCount = (clashes) => clashes && Object.values(clashes).flat().length;

/** For each intent's name, the set of those that it clashes with. */
export function clashingIntents(clashes) {
  const rivals = new Map();
  const groups = clashes && [
    ...[...clashes.conflicts, ...clashes.near_conflicts].map((group) =>
      group.map(({ intent }) => intent),
    ),
    ...clashes.wrong_labels.map(({ intent, suggested }) => [intent, suggested]),
    ...clashes.overlaps.map(({ intents }) => intents),
  ];
  for (const names of groups ?? []) {
    for (const name of names) {
      const others = new Set(names.filter((other) => other !== name).map(intentName));
      rivals.set(name, others.union(rivals.get(name) ?? new Set()));
    }
  }
  return rivals;
}

export function clashesPanel(bot, query) {
  if (!bot.model) {
    return blank(
      "This needs a model",
      "Clashes are found with the served model.",
      linkButton("Set this bot up", link("start"), "primary"),
    );
  }
  let rows = 0;
  const fix = (text, act) => button(text, act, { "data-row": `clash-${rows++}` });
  const example = ({ text, intent }, ...fixes) =>
    h("div.row.wrap", words(text, "span.text.title"), tag(intentName(intent)), ...fixes);
  const movable = (one) =>
    example(
      one,
      fix("Relabel…", () => relabel(bot, [one.text], [one.intent], { except: one.intent })),
    );

  const conflict = (group) => {
    const intents = [...new Set(group.map(({ intent }) => intent))];
    const keep = (intent) =>
      fix(`Keep ${intentName(intent)}`, () => label([group[0].text], intent, intents));
    return h("div.row.wrap", words(group[0].text, "span.text.title"), intents.map(keep));
  };
  const doubtful = (one) =>
    example(
      one,
      fix(`Move to ${one.suggested}`, () => label([one.text], one.suggested, [one.intent])),
    );
  const overlap = ({ intents: [first, second], share, examples }) => {
    const entry = bot.intents.find(({ name }) => name === first);
    return [
      h(
        "div.row.wrap",
        h(
          "p.title",
          h("strong", first),
          " and ",
          h("strong", second),
          `: ${percent(share)} of their examples fit the other better.`,
        ),
        entry && fix("Merge…", () => mergeIntent(entry, bot.intents, second)),
      ),
      examples.map(movable),
    ];
  };
  const section = (title, findings, draw) =>
    findings.length > 0 && [
      h("li.subheading", h("h3", title)),
      findings.map((one) =>
        h("li.stack.tight.clash", { key: title + JSON.stringify(one) }, draw(one)),
      ),
    ];
  const draw = (clashes) =>
    clashCount(clashes)
      ? h(
          "ul.scroll",
          section("One text with two labels", clashes.conflicts, conflict),
          section("Nearly the same text, labelled differently", clashes.near_conflicts, (group) =>
            group.map(movable),
          ),
          section("Examples that look like another intent's", clashes.wrong_labels, doubtful),
          section("Intents that overlap", clashes.overlaps, overlap),
        )
      : blank("No clashes", "Every example fits its own intent.");
  return [
    h(
      "header.stack.tight",
      h("div.row", h("h2", "Clashes"), !query.fresh && tag("checking…", "open.waiting")),
      h("p.soft", "Examples that pull two intents against each other. The most serious are first."),
    ),
    loaded(query, draw),
  ];
}
