// Traffic: what the bot was asked and what it answered. A message can be labelled or erased.

import { ask, tell } from "../parts/dialogs.js";
import {
  blank,
  button,
  field,
  h,
  heading,
  linkButton,
  searchBox,
  select,
  tag,
  words,
} from "../parts/dom.js";
import {
  OUT_OF_SCOPE,
  counted,
  intentName,
  listed,
  percent,
  reasonInWords,
  when,
} from "../parts/format.js";
import { DOWN, SEARCH, UP, useKeys } from "../parts/keys.js";
import { focusedRow, moveFocus } from "../parts/rows.js";
import { go, link, stay, withParameters, withQuery } from "../session/address.js";
import { account, post } from "../session/api.js";
import { reloadAll, useData } from "../session/data.js";
import { relabel } from "../session/labelling.js";
import { pager } from "../session/paging.js";
import { loaded } from "../session/problems.js";

const PAGE = 50;
const DAY = 24 * 3600 * 1000;
const SPANS = [
  ["1", "The last day"],
  ["7", "The last week"],
  ["30", "The last 30 days"],
  ["", "All that is kept"],
];
const ERASES =
  "It cannot be undone. The examples, runs and models that came from it go too, and a served model is built again.";

export function Traffic({ bot, query: { q = "", intent = "", before } }) {
  const path = withQuery("/traffic", { q, intent, before, limit: PAGE });
  const traffic = useData(path, { every: (data) => !data?.messages.length && 5 });
  const filter = (changed) => stay(withParameters({ ...changed, before: null }));
  const labelOne = ({ text, intent, label }) =>
    relabel(bot, [text], label ? [label] : [], { ranking: intent ? [{ intent }] : [] });
  const onRow = (act) => () => {
    const message = traffic.data?.messages.find(({ id }) => `${id}` === focusedRow());
    return message && act(message);
  };
  useKeys([
    SEARCH,
    [DOWN, "Next message", () => moveFocus(1)],
    [UP, "Previous message", () => moveFocus(-1)],
    [["m"], "Label the current message", onRow(labelOne)],
    [["x"], "Erase the current message", onRow(askToEraseText)],
    [["r"], "Show the latest messages", () => (filter({}), traffic.reload())],
  ]);

  const row = (message) =>
    h(
      "li.row.wrap.message",
      { key: message.id, tabIndex: -1, "data-row": message.id },
      words(message.text, "span.text.title"),
      message.label && tag(`labelled ${intentName(message.label)}`, "open"),
      message.intent
        ? tag(
            `${message.intent} ${percent(message.confidence)}`,
            "good",
            `By the model ${message.model}`,
          )
        : tag("no intent", "", reasonInWords(message.reason)),
      h("span.soft.small.number.time", when(message.time)),
      h(
        "span.row.tight",
        button("Label", () => labelOne(message), { kind: "quiet" }),
        button("Erase", () => askToEraseText(message), { kind: "quiet" }),
      ),
    );
  const nothing = () => {
    if (q || intent || before)
      return blank("No message matches", "Try other words, or any answer.");
    if (bot.settings.capture)
      return blank("No messages yet", "They will show here as your bot answers them.");
    const about =
      "With capture on, the messages that your bot is asked are kept, masked. They feed the inbox and Quality.";
    return blank(
      "Capture is off",
      about,
      linkButton("Open the capture settings", link("settings"), "primary"),
    );
  };
  const answers = [
    ["", "Any answer"],
    [OUT_OF_SCOPE, "No intent"],
    ...bot.intents.map(({ name }) => [name, name]),
  ];
  return h(
    "div.narrow.stack",
    heading(
      "Traffic",
      `What your bot was asked, the newest first.${bot.settings.capture ? "" : " Capture is off."}`,
      button("Erase…", askToErase, { kind: "quiet" }),
      button("Discover in traffic…", discoverInTraffic),
    ),
    h(
      "div.row.wrap.filters",
      searchBox("Search the messages", q, (q) => filter({ q })),
      select(answers, {
        value: intent,
        "aria-label": "Answer",
        onChange: ({ target }) => filter({ intent: target.value }),
      }),
      button("Refresh", () => (filter({}), traffic.reload()), { key: "R" }),
    ),
    loaded(traffic, ({ messages }) => [
      messages.length ? h("ol.card.list.traffic", messages.map(row)) : h("div.card", nothing()),
      pager(messages, PAGE),
    ]),
  );
}

export function discoverInTraffic() {
  const body = field("Look for missing intents in", select(SPANS, { name: "days", initial: "7" }));
  ask("Discover in traffic", body, "Discover", async (values) => {
    const days = values.get("days");
    await post("/traffic/discover", { since: days ? new Date(Date.now() - days * DAY) : null });
    await reloadAll();
    go(link("discovery"));
  });
}

async function erase(subject) {
  const erased = await post("/traffic/erase", { ...subject, reviewer: account.reviewer });
  await reloadAll();
  const gone = ["message", "example", "run", "model"]
    .filter((noun) => erased[`${noun}s`])
    .map((noun) => counted(erased[`${noun}s`], noun));
  if (gone.length) tell("Erased", `${listed(gone)}.`);
  else
    tell(
      "Nothing was erased",
      "No captured message matches. An uploaded log is erased with its run, in Discovery.",
    );
}

function askToEraseText({ text }) {
  const body = [
    words(text, "p.notice.text"),
    h("p", `Every message with this text is erased. ${ERASES}`),
  ];
  ask("Erase this text?", body, "Erase", () => erase({ text }), { risky: true });
}

export function askToErase() {
  const kinds = [
    ["conversation_id", "A conversation, by its id"],
    ["text", "Every message with a text"],
  ];
  const body = [
    field("What to erase", select(kinds, { name: "kind", autofocus: true })),
    field(
      "The id, as your bot sent it, or the whole text",
      h("input", { type: "text", name: "value", required: true, autocomplete: "off" }),
    ),
    h("p.soft", ERASES),
  ];
  ask(
    "Erase captured traffic",
    body,
    "Erase",
    (values) => erase({ [values.get("kind")]: values.get("value").trim() }),
    { risky: true },
  );
}
