// One run on screen: the ranked candidates, the chosen one, and the map.

import { blank, h, tag, words } from "../parts/dom.js";
import { counted, dotted, number, sum } from "../parts/format.js";
import { chooser } from "../parts/rows.js";
import { clusterMap } from "./map.js";
import { overview, repeatedMessages } from "./overview.js";

const LEGEND = { known: "known", open: "candidate", accepted: "accepted" };

export const firstToReview = ({ candidates }) =>
  (candidates.find(({ verdict }) => verdict === "open") ?? candidates[0])?.id;

export const verdictInWords = ({ verdict, target }) =>
  verdict === "added" ? `added to ${target}` : verdict;

/**
 * `detail` is the chosen candidate's, once it has come. The read-only report has no `controls`,
 * which give a candidate's `actions` and `undo`, and a message's `mark` and `action`.
 */
export function runLayout({ run, chosenId, choose, detail, controls, ...heading }) {
  const { candidates } = run;
  const chosen = candidates.find(({ id }) => id === chosenId);
  const decided = candidates.filter(({ verdict }) => verdict !== "open").length;
  const nothing = candidates.length
    ? blank(
        "That candidate is no longer here",
        "It was merged into another, or its split was undone.",
      )
    : blank("No new intents", "This log has no group of messages that the model lacks.");
  return h(
    "div.run.stack.fills",
    h("section.card.padded.stack", overview(run, heading)),
    h(
      "div.columns",
      h(
        "section.card.panel",
        h(
          "header.row",
          h("h3.grow", "Candidates"),
          h(
            "span.soft.small",
            decided ? `${decided} of ${candidates.length} decided` : candidates.length,
          ),
        ),
        chooser("Candidates", candidates, chosenId, choose, listItem),
      ),
      h(
        "section.card.panel",
        { id: "detail" },
        chosen ? candidatePanel(chosen, detail, controls) : nothing,
      ),
      h(
        "aside.stack",
        h(
          "section.card.panel.map-panel",
          h(
            "header.row",
            h("h3.grow", "Map"),
            Object.entries(LEGEND).map(([tone, label]) => [
              h(`span.dot.${tone}`),
              h("span.soft.small", label),
            ]),
          ),
          clusterMap(run, chosenId, choose),
        ),
        repeatedMessages(run),
      ),
    ),
  );
}

const listItem = ({ name, verdict, size, example }) =>
  h(
    `div.candidate.${verdict}`,
    h("div.row", h("strong.grow.clip", { title: name }, name), h("span.soft.number", number(size))),
    h("div.row", words(example, "span.grow.clip.soft.small"), verdict !== "open" && tag(verdict)),
  );

function candidatePanel(candidate, detail, controls) {
  const { evidence, verdict } = candidate;
  const facts = dotted(
    counted(candidate.size, "message"),
    evidence?.conversations && counted(evidence.conversations, "conversation"),
    evidence?.thumbs_down && `${number(evidence.thumbs_down)} thumbs down`,
    evidence && `cohesion ${evidence.cohesion.toFixed(2)}`,
  );
  const nearest = detail?.nearest_intents.map(
    ({ intent, similarity }) => `${intent} ${similarity.toFixed(2)}`,
  );
  const messages = detail?.messages ?? [];
  const unlisted =
    detail && candidate.size - sum(messages.map(({ count, dropped }) => (dropped ? 0 : count)));
  return [
    h(
      "header.stack",
      h(
        "div.stack.tight",
        h(
          "div.row.wrap",
          h("h2", candidate.name),
          verdict !== "open" && tag(verdictInWords(candidate), verdict),
          evidence && tag(evidence.trend, "open"),
          evidence?.weak && tag("weak name", "warn"),
          evidence?.filler && tag("small talk"),
          controls?.undo(candidate),
        ),
        h("p.soft", facts),
        nearest?.length !== 0 && h("p.soft.clip", `Nearest intents: ${dotted(...(nearest ?? []))}`),
      ),
      effectOf(candidate),
      controls && h("div.row.wrap", controls.actions(candidate)),
    ),
    h(
      "ul.scroll",
      { key: candidate.id },
      messages.map((message) => messageRow(message, controls)),
      unlisted > 0 && h("li.padded.soft", `And ${number(unlisted)} more like these, not listed.`),
    ),
  ];
}

const messageRow = (message, controls) =>
  h(
    "li.row.message",
    { key: message.id, is: { dropped: message.dropped } },
    controls?.mark(message),
    words(message.text),
    message.intent && tag(`now ${message.intent}`, "warn"),
    message.label && tag(`already an example of ${message.label}`),
    message.count > 1 && h("span.soft.number", `×${number(message.count)}`),
    controls?.action(message),
  );

/** What accepting would do, shown before anyone does. */
function effectOf({ effect }) {
  const takes = Object.entries(effect.takes).sort((a, b) => b[1] - a[1]);
  const taken = sum(Object.values(effect.takes));
  const sources = takes.slice(0, 3).map(([intent, rows]) => `${intent} ${number(rows)}`);
  if (takes.length > 3) sources.push(counted(takes.length - 3, "other"));
  return h(
    "div.effect",
    h(
      "div.notice.good",
      h("p", h("strong", number(effect.recovers)), "recovered if accepted"),
      h("p.small", "They get no intent today."),
    ),
    h(
      "div.notice",
      { is: { warn: taken } },
      h("p", h("strong", number(taken)), "taken from other intents"),
      h("p.small", sources.join(", ") || "No intent loses a message."),
    ),
  );
}
