// The paper's cluster merger: which of these five belong with this one?

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { openDialog } from "../parts/dialogs.js";
import { blank, button, h, keyCap, tag, words } from "../parts/dom.js";
import { counted, listed } from "../parts/format.js";
import { exclusively } from "../parts/guard.js";
import { lastOwnChange, undoLast } from "../session/changes.js";
import { useData } from "../session/data.js";
import { loaded } from "../session/problems.js";

export function guidedMerge(path, send) {
  const before = lastOwnChange();

  function GuidedMerge({ close }) {
    const query = useData(`${path}/question`);
    const last = lastOwnChange() !== before && lastOwnChange();
    const answer = async (decision, revision) => {
      await send(decision, decision.candidate, revision);
      await query.reload();
    };
    const undo = () => last && undoLast();
    const footer = (next) =>
      h(
        "footer.row.wrap",
        h("span.grow.clip.soft.outcome", { title: last?.summary }, last?.summary),
        button("Undo", undo, { key: "U", kind: "quiet", disabled: !last }),
        button("Done", close, { key: "Esc" }),
        next,
      );
    return loaded(query, ({ question, revision }) =>
      h(Question, {
        key: revision,
        question,
        answer: (decision) => answer(decision, revision),
        undo,
        footer,
      }),
    );
  }
  openDialog("Which of these belong with this one?", GuidedMerge, "guided");
}

function Question({ question, answer, undo, footer }) {
  const { candidate, options = [], messages } = question ?? {};
  // A part starts marked where it is now, so that Enter leaves it there.
  const [chosen, setChosen] = useState(messages ? [options[0]] : []);
  const element = useRef();
  useLayoutEffect(() => element.current.focus(), []);

  // A candidate can join one intent only, and a part of one can go to one place.
  const excludes = (one, other) => messages || (one.is_intent && other.is_intent);
  const toggle = (one) =>
    setChosen(
      chosen.includes(one)
        ? chosen.filter((other) => other !== one)
        : [...chosen.filter((other) => !excludes(one, other)), one],
    );
  const ids = (clusters) => clusters.map(({ id }) => id);
  const next = () =>
    question &&
    answer({
      action: "answer",
      candidate: candidate.id,
      messages,
      shown: ids(options),
      chosen: ids(chosen),
    });
  const onKeyDown = (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (options[event.key - 1]) toggle(options[event.key - 1]);
    if (event.key.toLowerCase() === "u") exclusively(undo);
    if (event.key === "Enter" && !event.target.matches("button")) exclusively(next);
  };
  const props = { ref: element, tabIndex: -1, onKeyDown };
  if (!question) {
    return h(
      "div.stack",
      props,
      blank("There is nothing more to ask", "Go on with the candidates."),
      footer(),
    );
  }

  const option = (one, place) => {
    const isHome = messages && place === 0;
    return h(
      "label.choice",
      h("input", { type: "checkbox", checked: chosen.includes(one), onChange: () => toggle(one) }),
      h(
        "span.grow",
        h(
          "span.row",
          h("strong.clip", one.name),
          one.is_intent ? tag("intent") : tag("candidate", "open"),
          isHome && tag("they are here now", "good"),
        ),
        one.examples.map((text) => words(text, "div.soft.small.clip")),
      ),
      keyCap(place + 1),
    );
  };
  const count = counted(candidate.examples.length, "message");
  return h(
    "div.stack.question",
    props,
    h(
      "div.sides",
      h(
        "section.panel.asked",
        h(
          "header",
          h("strong.text", candidate.name),
          h("p.small", messages ? `Only these ${count}` : `All its ${count}`),
        ),
        h(
          "ul.scroll",
          { tabIndex: 0 },
          candidate.examples.map((text) => words(text, "li.text")),
        ),
      ),
      h("div.stack.tight.scroll", options.map(option)),
    ),
    h(
      "p.notice.consequence",
      { role: "status", is: { warn: chosen.length } },
      consequence(question, chosen),
    ),
    footer(button("Next", next, { key: "Enter", kind: "primary" })),
  );
}

/** What the answer will do, said before it is given. */
function consequence({ candidate, options, messages }, chosen) {
  const count = counted(candidate.examples.length, "message");
  const intent = chosen.find((one) => one.is_intent);
  if (messages) {
    if (!chosen.length) return `Next splits these ${count} off as a new candidate.`;
    if (chosen[0] === options[0]) return `Next leaves these ${count} where they are.`;
    return `Next ${intent ? `makes these ${count} examples of` : `moves these ${count} to`} ${chosen[0].name}.`;
  }
  if (!chosen.length) return `None is marked, so Next keeps ${candidate.name} apart from them all.`;
  const sized = (one) => `${one.name} (${counted(one.messages, "message")})`;
  const joining = [...(intent ? [candidate] : []), ...chosen.filter((one) => one !== intent)];
  return `Next ${intent ? "adds" : "merges"} ${listed(joining.map(sized))} ${intent ? `to the intent ${intent.name}` : `into ${candidate.name}`}.`;
}
