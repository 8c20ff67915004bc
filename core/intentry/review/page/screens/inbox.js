// The inbox: the messages most worth a label, one key each.

import { useLayoutEffect, useRef } from "preact/hooks";
import { askText } from "../parts/dialogs.js";
import { blank, button, h, heading, linkButton, tag, words } from "../parts/dom.js";
import {
  counted,
  dotted,
  intentName,
  number,
  percent,
  reasonInWords,
  when,
} from "../parts/format.js";
import { DOWN, UP, useKeys } from "../parts/keys.js";
import { chooser, neighbour } from "../parts/rows.js";
import { link, stay } from "../session/address.js";
import { get } from "../session/api.js";
import { change, lastOwnChange, undoLast } from "../session/changes.js";
import { useData } from "../session/data.js";
import { askIntent } from "../session/labelling.js";
import { loaded } from "../session/problems.js";

const ALTERNATIVES = 3;
const WHY = {
  wrong: ["reported wrong", "bad", "Your bot reported that its answer was wrong."],
  right: ["reported right", "good", "Your bot reported that its answer was right."],
  uncertain: ["uncertain", "warn", "The model could have gone either way."],
  unanswered: ["unanswered", "open", "It comes often, and gets no intent."],
  random: ["spot check", "", "It was drawn at random. Quality is measured on these labels."],
};

/** An item's id changes with its reason and its copies. Its message's does not. */
const withMessageId = (item) => ({ ...item, id: item.id.split("-")[1], path: `/inbox/${item.id}` });

export function Inbox({ bot, parts: [chosenId] }) {
  const onScreen = useRef();
  // A new list keeps the message that is being read, so that no key lands on another.
  const load = async (path) => {
    const inbox = await get(path);
    const items = inbox.items.map(withMessageId);
    const kept = onScreen.current && !items.some(({ id }) => id === onScreen.current.id);
    return { ...inbox, items: kept ? [onScreen.current, ...items] : items };
  };
  const inbox = useData("/inbox", { load, every: (data) => !data?.items.length && 5 });
  const items = inbox.data?.items ?? [];
  const item = (onScreen.current = items.find(({ id }) => id === chosenId) ?? items[0]);
  const choose = (id) => stay(link("inbox", id));
  useLayoutEffect(() => void (item && item.id !== chosenId && choose(item.id)));

  async function settle(method, body) {
    const rest = items.filter((other) => other !== item);
    const showNext = () => {
      onScreen.current = null;
      inbox.replace({
        ...inbox.data,
        items: rest,
        waiting: Math.max(rest.length, inbox.data.waiting - 1 - item.variants.length),
      });
      choose((rest[items.indexOf(item)] ?? rest[0])?.id);
      return rest.length || inbox.reload();
    };
    try {
      await change(method, item.path, body, showNext);
    } catch (error) {
      if (![404, 409].includes(error.status)) throw error;
      await showNext();
      throw Object.assign(error, {
        message: "Someone else has settled that message, or it was erased.",
      });
    }
  }
  const label = (intent, create = false) => settle("POST", { intent, create });
  const alternatives = (item?.ranking ?? [])
    .filter(({ intent }) => intent !== (item.has_guess ? item.guess : item.answer.intent))
    .slice(0, ALTERNATIVES);
  const actions = item && {
    confirm: () => item.has_guess && label(item.guess),
    alternative: (key) => alternatives[key - 1] && label(alternatives[key - 1].intent),
    pick: () =>
      askIntent(
        bot,
        "Which intent is it?",
        { about: `“${item.text}”`, ranking: item.ranking },
        label,
      ),
    create: () =>
      askText("New intent", { about: `“${item.text}”` }, "Create and label", (name) =>
        label(name, true),
      ),
    outOfScope: () => label(null),
    dismiss: () => settle("DELETE"),
  };
  const to = (name) => (key) => actions?.[name](key);
  useKeys([
    [["a", "Enter"], "Confirm the guess", to("confirm")],
    [["1", "2", "3"], "Choose one of the next likeliest intents", to("alternative")],
    [["m"], "Choose any intent", to("pick")],
    [["n"], "Make a new intent of it", to("create")],
    [["o"], "Mark it out of scope", to("outOfScope")],
    [["d"], "Dismiss it with no label", to("dismiss")],
    [DOWN, "Next message", () => choose(neighbour(items, item?.id, 1))],
    [UP, "Previous message", () => choose(neighbour(items, item?.id, -1))],
  ]);

  const draw = (data) =>
    item
      ? h(
          "div.inbox",
          itemCard(item, alternatives, actions),
          h(
            "section.card.panel.queue",
            h(
              "header.row",
              h("h3.grow", "Up next"),
              h("span.soft.small", `${number(data.waiting)} with no label`),
            ),
            chooser("Messages", items, item.id, choose, queueItem),
          ),
        )
      : h("div.card", emptyInbox(data));
  return h(
    "div.narrow.stack",
    heading(
      "Inbox",
      "The messages most worth a label. Each one that you label becomes an example.",
      button("Undo", undoLast, {
        key: "U",
        disabled: !lastOwnChange(),
        title: lastOwnChange()?.summary,
      }),
    ),
    loaded(inbox, draw),
  );
}

const queueItem = ({ text, count, why }) =>
  h(
    "div.row",
    h(`span.dot.${WHY[why][1]}`, { title: WHY[why][0] }),
    words(text, "span.grow.clip"),
    count > 1 && h("span.soft.small.number", `×${number(count)}`),
  );

function itemCard(item, alternatives, actions) {
  const { answer, count } = item;
  const [why, tone, meaning] = WHY[item.why];
  const answered = answer.intent
    ? `The model answers ${answer.intent}, at ${percent(answer.confidence)}.`
    : `The model gives it no intent${answer.reason ? `: ${reasonInWords(answer.reason)}` : ""}.`;
  const source = item.guess === answer.intent ? "Confirm" : "As reported";
  const option = (label, note, key, act, kind = "") =>
    button([h("span.grow.clip", label), h("span.note", note)], act, {
      key,
      kind: `answer.${kind}`,
    });
  return h(
    "section.card.stack.item",
    h("div.row.wrap", tag(why, tone), h("span.soft.small", meaning)),
    h(
      "div.stack.tight.said",
      { "aria-live": "polite" },
      words(item.text, "p.utterance"),
      h(
        "p.soft.small",
        dotted(
          count > 1 && counted(count, "message"),
          item.run ? "from a log" : when(item.last_seen),
        ),
        item.variants.length > 0 && [" · also ", item.variants.map((text) => words(text, "q"))],
      ),
    ),
    h("p.soft", answered),
    h(
      "div.stack.tight.answers",
      item.has_guess && option(intentName(item.guess), source, "A", actions.confirm, "primary"),
      alternatives.map(({ intent, confidence }, at) =>
        option(intent, percent(confidence), `${at + 1}`, () => actions.alternative(at + 1)),
      ),
    ),
    h(
      "div.row.wrap",
      button("Another intent…", actions.pick, { key: "M" }),
      button("New intent…", actions.create, { key: "N" }),
      button("Out of scope", actions.outOfScope, { key: "O" }),
      button("Dismiss", actions.dismiss, { key: "D", kind: "quiet" }),
    ),
  );
}

function emptyInbox({ capture, messages }) {
  const sources = [
    !capture && linkButton("Capture traffic", link("settings"), "primary"),
    linkButton("Upload a log", link("discovery")),
  ];
  if (messages) return blank("You are up to date", "No message is waiting for a label.", sources);
  const about = capture
    ? "Capture is on, so messages will come here as your bot answers them."
    : "Messages come here from captured traffic, from your bot's feedback and from uploaded logs.";
  return blank("No messages yet", about, sources);
}
