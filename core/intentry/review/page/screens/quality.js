// Quality: how the bot does on live traffic, overall, over time and by intent.

import { blank, h, heading, linkButton, select } from "../parts/dom.js";
import { counted, percent } from "../parts/format.js";
import { intervalBar, intervalInWords, timePlot } from "../parts/plots.js";
import { link, stay, withParameters, withQuery } from "../session/address.js";
import { useData } from "../session/data.js";
import { loaded } from "../session/problems.js";

const SPANS = [
  ["7", "Last 7 days"],
  ["14", "Last 14 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
  ["365", "Last year"],
];
const FIGURES = [
  ["accuracy", "Accuracy", "Of all messages, those answered rightly"],
  ["precision", "Precision", "Of the intents given, those that are right"],
  ["coverage", "Coverage", "Of all messages, those given an intent"],
];

export function Quality({ bot, query: { days = "30" } }) {
  const quality = useData(withQuery("/quality", { days }));
  const onChange = ({ target }) => stay(withParameters({ days: target.value }));
  const draw = (data) =>
    data.note
      ? tooFew(data, bot)
      : [
          h(
            "div.trio",
            FIGURES.map((one) => figureCard(one, data)),
          ),
          byIntent(data, bot),
          method(data),
        ];
  return h(
    "div.narrow.stack",
    heading(
      "Quality",
      "How your bot does on live traffic.",
      select(SPANS, { value: days, onChange, "aria-label": "Period" }),
    ),
    loaded(quality, draw),
  );
}

const tooFew = ({ labels, needed }, bot) =>
  h(
    "section.card",
    blank(
      "There are too few labels to say",
      `Quality is measured on the inbox's spot checks, which are drawn at random. This period has ${labels} of the ${needed} labels that it takes.`,
      h("div.bar.meter.needed", h("span", { style: { width: percent(labels, needed) } })),
      linkButton("Label in the inbox", link("inbox"), "primary"),
      !bot.settings.capture && linkButton("Capture traffic", link("settings")),
    ),
  );

function figureCard([name, title, meaning], { overall, periods }) {
  const estimate = overall[name];
  const points = periods
    .filter((one) => one[name])
    .map(({ start, end, [name]: own }) => ({ start, end, ...own }));
  return h(
    "section.card.padded.stack.tight.estimate",
    h("h3", title),
    estimate
      ? h("p", h("strong", percent(estimate.value)), h("span.soft", intervalInWords(estimate)))
      : h("p", h("strong.soft", "–"), h("span.soft", "too few labels")),
    h("p.soft.small", meaning),
    points.length
      ? timePlot(title, points, periods)
      : h("p.empty.small", "No single day or week has enough labels to plot."),
  );
}

function byIntent({ intents }, bot) {
  const weakest = ({ precision, recall }) => Math.min(precision?.value ?? 1, recall?.value ?? 1);
  const judged = intents
    .filter((one) => one.precision || one.recall)
    .sort((a, b) => weakest(a) - weakest(b));
  const rest = bot.intents.filter(
    ({ name }) => !judged.some(({ intent }) => intent === name),
  ).length;
  const cell = (estimate) =>
    h(
      "td",
      estimate
        ? h(
            "div.row.wrap",
            h("strong.number", percent(estimate.value)),
            intervalBar(estimate),
            h("span.soft.small.number.optional", intervalInWords(estimate)),
          )
        : h("span.soft.small", "too few labels"),
    );
  const row = ({ intent, precision, recall }) => {
    const id = bot.intents.find(({ name }) => name === intent)?.id;
    return h(
      "tr",
      h("td", id ? h("a", { href: link("intents", id) }, intent) : intent),
      cell(precision),
      cell(recall),
    );
  };
  return h(
    "section.card.panel.by-intent",
    h("header", h("h3", "By intent, the weakest first")),
    judged.length > 0 &&
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            h("th", "Intent"),
            h("th", { title: "Of the messages given it, those that have it" }, "Precision"),
            h("th", { title: "Of the messages that have it, those given it" }, "Recall"),
          ),
        ),
        h("tbody", judged.map(row)),
      ),
    rest > 0 &&
      h(
        "p.padded.soft",
        `There are too few labels to judge ${counted(rest, judged.length ? "other intent" : "intent")}.`,
      ),
  );
}

const method = ({ labels }) =>
  h(
    "p.soft.small",
    `From ${counted(labels, "message")} that were drawn at random and labelled, each scored by the answer that it got when it came. Ranges are 95% intervals.`,
  );
