// Models: update or train, compare, promote and roll back.

import { useState } from "preact/hooks";
import { jobCards } from "../files/jobs.js";
import { ask } from "../parts/dialogs.js";
import { button, h, heading, linkButton, tag } from "../parts/dom.js";
import {
  counted,
  dotted,
  intentName,
  listed,
  number,
  percent,
  some,
  when,
} from "../parts/format.js";
import { plainly } from "../parts/wording.js";
import { link } from "../session/address.js";
import { post } from "../session/api.js";
import {
  canUpdate,
  difference,
  isActive,
  nextModel,
  quickUpdate,
  train,
  unservedIntents,
} from "../session/bot.js";
import { reloadAll } from "../session/data.js";
import { loaded } from "../session/problems.js";

const SHOWN_AT_FIRST = 8;
const HELD_OUT = {
  accepted: "New examples",
  settled: "Messages that the earlier model was sure of",
  unanswered: "Messages that should get no intent",
  test_set: "Your test set",
};

export function Models({ bot }) {
  const [most, setMost] = useState(SHOWN_AT_FIRST);
  const draw = (listing) => {
    const { models, current, previous, refused } = listing;
    const shown = models.filter(
      ({ version }, place) => place < most || [current, previous].includes(version),
    );
    return [
      refused && h("p.notice.bad", `An earlier model is being served. ${plainly(refused)}`),
      h("div.pair", quickCard(bot, listing), fullCard(listing)),
      jobCards(listing.jobs, "/models/jobs"),
      shown.map((model) => modelCard(model, listing, model === nextModel(bot))),
      shown.length < models.length &&
        h(
          "p",
          button(`Show all ${models.length}`, () => setMost(Infinity)),
        ),
    ];
  };
  return h(
    "div.narrow.stack",
    heading(
      "Models",
      "A change reaches your bot with the next model. One that does worse is held back.",
    ),
    loaded(bot.models, draw),
  );
}

function quickCard(bot, { current, pending }) {
  const state = pending
    ? h(
        "div.notice.warn.pending",
        h("p", `The served model has yet to learn ${counted(pending, "change")}.`),
        moves(unservedIntents(bot), some),
      )
    : h("p.notice.good", "The served model has learnt every change.");
  return h(
    "section.card.padded.stack",
    h("h2", "Quick update"),
    h("p.soft", "Learns the catalogue as it stands, in seconds, and serves it."),
    current ? state : h("p.notice", "It builds on a served model, and there is none yet."),
    h(
      "div.row.wrap.last",
      button("Update model", quickUpdate, { kind: "primary", disabled: !canUpdate(bot) }),
      pending > 0 && linkButton("See the changes", link("history"), "quiet"),
    ),
  );
}

const fullCard = ({ current, jobs, full_training: advice }) =>
  h(
    "section.card.padded.stack",
    h("h2", "Full training"),
    h(
      "p.soft",
      `Also learns from your logs, and takes longer.${current ? " It waits for you to promote it." : ""}`,
    ),
    advice && h("p.notice.open.advice", plainly(advice)),
    h(
      "div.row.last",
      button("Train in full", () => train({ promote: !current }), {
        disabled: jobs.some(isActive),
      }),
    ),
  );

const moves = ({ coming, going }, inWords) => [
  coming.length > 0 && h("p", h("strong", "Adds "), inWords(coming)),
  going.length > 0 && h("p", h("strong", "Drops "), inWords(going)),
];

/** `path` promotes it, or rolls back to it. */
function askToServe(verb, path, model, { current, models }, force) {
  const served = models.find(({ version }) => version === current);
  const change = difference(served?.intents ?? [], model.intents);
  const isOlder = (model.revision ?? 0) < (served?.revision ?? 0);
  const body = [
    h("p", `Your bot will answer with ${model.version}, from ${when(model.created)}.`),
    h(
      "div.notice.stack.tight.choices",
      { is: { warn: change.going.length } },
      change.coming.length || change.going.length
        ? moves(change, listed)
        : "It has the same intents as the served model.",
    ),
    isOlder &&
      h(
        "p",
        "It lacks the latest changes. They stay in the catalogue, and the next model learns them again.",
      ),
    force && h("p.notice.bad", "It did worse than the model that it was compared with."),
  ];
  const submit = () => post(path, { current, force }).then(() => reloadAll());
  ask(`${verb}?`, body, verb, submit, { risky: force || change.going.length > 0 });
}

function modelCard(model, listing, isNext) {
  const { version, comparison } = model;
  const { current, previous, live, models } = listing;
  const isCurrent = version === current;
  const served = models.find((one) => one.version === current);
  const earlier = models.find((one) => one.version === previous);
  const isOutdated = !isCurrent && comparison && comparison.against !== current;
  const promote = () =>
    askToServe(
      "Promote",
      `/models/${version}/promote`,
      model,
      listing,
      comparison?.worse || undefined,
    );
  const kind = model.quick
    ? "Quick update"
    : model.revision === null
      ? "Given to the server"
      : "Full training";
  return h(
    "section.card.model",
    { key: version, is: { current: isCurrent } },
    h(
      "div.padded.row.wrap",
      h(
        "div.title.stack.tight",
        h(
          "div.row.wrap",
          h("h2", version),
          version === live && tag("serving", "good"),
          isCurrent && version !== live && tag("loading", "open"),
          comparison?.worse && tag(isCurrent ? "did worse" : "held back", "bad"),
        ),
        h("p.soft", dotted(kind, when(model.created), counted(model.intents.length, "intent"))),
        !isCurrent &&
          served &&
          h("div.soft", moves(difference(served.intents, model.intents), some)),
      ),
      isCurrent
        ? earlier &&
            button("Roll back", () => askToServe("Roll back", "/models/rollback", earlier, listing))
        : button(comparison?.worse ? "Promote anyway" : "Promote", promote, {
            kind: isNext && !comparison.worse ? "primary" : "",
          }),
    ),
    comparison &&
      h(
        "details.comparison",
        { open: isNext, is: { outdated: isOutdated } },
        h(
          "summary",
          isOutdated
            ? `Old comparison, with ${comparison.against}, which is not being served`
            : `Compared with ${isCurrent ? comparison.against : "the served model"}`,
        ),
        intentChanges(comparison),
        comparisonTable(comparison),
      ),
  );
}

/** The intents that a model adds, drops and renames, and what becomes of their messages. */
function intentChanges({ added, dropped, renamed }) {
  const answers = (move) => byIntent(move.other_model).join(", ");
  const of = (move) => `${move.intent}. Of ${counted(move.messages, "example")},`;
  const lines = [
    ...added.map((move) => `Adds ${of(move)} the earlier model answered: ${answers(move)}.`),
    ...dropped.map((move) => `Drops ${of(move)} this model answers: ${answers(move)}.`),
    ...Object.entries(renamed).map(([old, name]) => `Answers ${name} in place of ${old}.`),
  ];
  return (
    lines.length > 0 &&
    h(
      "div.padded.stack.tight",
      lines.map((line) => h("p", line)),
    )
  );
}

const byIntent = (counts) =>
  Object.entries(counts).map(([intent, rows]) => `${intentName(intent)} ${rows}`);

function comparisonTable({ checks }) {
  if (!checks.length)
    return h("p.padded.warn.toned", "There were too few rows to hold any out, so it is untested.");
  const row = (check) => {
    const lost = byIntent(check.lost).slice(0, 5);
    return h(
      "tr",
      h(
        "td",
        HELD_OUT[check.rows] ?? check.rows,
        lost.length > 0 && h("p.soft.small", `Lost: ${lost.join(", ")}`),
      ),
      h("td.number", number(check.count)),
      h("td.number", percent(check.current, check.count)),
      h(
        "td.number",
        h(`strong.toned.${check.worse ? "bad" : "good"}`, percent(check.new, check.count)),
      ),
    );
  };
  const headings = ["Rows", "Earlier", "This one"].map((text) => h("th.number", text));
  return h(
    "table",
    h("thead", h("tr", h("th", "Right answers"), headings)),
    h("tbody", checks.map(row)),
  );
}
