// Try it: the served model's answer to a message, why it gives it, and a correction in place.

import { useState } from "preact/hooks";
import { button, form, h, heading, tag, words } from "../parts/dom.js";
import { intentName, percent, reasonInWords } from "../parts/format.js";
import { SEARCH, useKeys } from "../parts/keys.js";
import { go, link, withQuery } from "../session/address.js";
import { post } from "../session/api.js";
import { canUpdate, quickUpdate } from "../session/bot.js";
import { lastOwnChange } from "../session/changes.js";
import { useData } from "../session/data.js";
import { askIntent, label, relabel } from "../session/labelling.js";
import { loaded } from "../session/problems.js";

export function TryIt({ bot, query: { text } }) {
  const load = async () => {
    const { model, results } = await post("/detect", {
      text,
      top_k: 5,
      explain: true,
      capture: false,
    });
    return { text, model, ...results[0] };
  };
  const answer = useData(text ?? null, { load });
  const ask = (values, element) => {
    go(withQuery(link("try"), { text: values.get("text").trim() }));
    element.elements.text.select();
  };
  useKeys([[SEARCH[0], "Type a message; Esc leaves the box", SEARCH[2]]]);
  const box = {
    type: "search",
    name: "text",
    dir: "auto",
    autocomplete: "off",
    maxLength: 2000,
    autofocus: true,
  };
  return h(
    "div.narrow.stack",
    heading("Try it", "Ask the served model, see why it answers as it does, and correct it."),
    form(
      "form.row.asking",
      ask,
      h("input.grow", {
        ...box,
        defaultValue: text,
        "aria-label": "Message",
        placeholder: "Type a message",
      }),
      h("button.primary", "Ask"),
    ),
    text && loaded(answer, (result) => h(Answer, { key: result.text, bot, result })),
  );
}

function Answer({ bot, result }) {
  const { text, intent, ranking } = result;
  const [taught, setTaught] = useState();
  async function teach(name, isNew) {
    const earlier = lastOwnChange();
    await label([text], name, taught ? [taught.name] : [], isNew);
    if (lastOwnChange() !== earlier) setTaught({ name, change: lastOwnChange().id });
  }
  const stillExists = !intent || bot.intents.some(({ name }) => name === intent);
  const confirm = () => stillExists && teach(intent);
  const correct = () =>
    askIntent(bot, "Which intent is it?", { about: `“${text}”`, ranking, except: intent }, teach);
  useKeys([
    [["a"], "The answer is right: make the message an example", confirm],
    [["m"], "The answer is wrong: choose the intent", correct],
    [["o"], "The message is out of scope", () => teach(null)],
  ]);

  const stands = taught && lastOwnChange()?.id >= taught.change;
  const outcome =
    taught?.name === intent
      ? h(
          "p.notice.good.taught",
          `It is an example of ${intentName(intent)}, and the served model agrees.`,
        )
      : h(
          "div.notice.warn.row.wrap.taught",
          h(
            "p.title",
            `It is now an example of ${intentName(taught?.name)}. The served model has yet to learn that.`,
          ),
          button("Update model", quickUpdate, { kind: "primary", disabled: !canUpdate(bot) }),
        );
  const why = result.candidate
    ? `It is like the candidate ${result.candidate}.`
    : `No intent, since ${reasonInWords(result.reason)}.`;
  return [
    h(
      "section.card.stack.item.result",
      words(text, "p.utterance"),
      h(
        "div.row.wrap",
        h(
          `h2.toned.${intent ? "good" : "warn"}`,
          intent ?? (result.candidate ? "No intent yet" : "Out of scope"),
        ),
        h("span.soft", intent ? `${percent(result.confidence)} confident` : why),
        result.truncated && tag("only its start was read", "warn"),
      ),
      result.entities?.length > 0 &&
        h(
          "div.row.wrap",
          result.entities.map(({ entity, value }) => tag(`${entity}: ${value}`, "open")),
        ),
      stands && outcome,
      h(
        "div.row.wrap",
        button(intent ? "Right" : "Right: out of scope", confirm, {
          key: "A",
          disabled: !stillExists,
        }),
        button("Wrong: choose the intent…", correct, { key: "M" }),
        intent && button("Out of scope", () => teach(null), { key: "O" }),
      ),
    ),
    ranking.length > 0 &&
      h(
        "div.pair.evidence",
        h(
          "section.card.panel",
          h("header", h("h3", "Nearest examples")),
          h(
            "ul",
            result.examples?.map((example) => nearExample(bot, example)),
          ),
        ),
        h(
          "section.card.panel",
          h("header", h("h3", "Likeliest intents")),
          h("ul", ranking.map(rankedIntent)),
        ),
      ),
    h("p.soft.small", `Answered by the model ${result.model}.`),
  ];
}

const nearExample = (bot, { text, intent, similarity }) =>
  h(
    "li.row.message",
    h(
      "div.grow",
      words(text, "p.text"),
      h("p.soft.small", `${intentName(intent)} · ${percent(similarity)} alike`),
    ),
    button("Relabel", () => relabel(bot, [text], [intent], { except: intent }), {
      kind: "quiet.on-hover",
    }),
  );

const rankedIntent = ({ intent, confidence }) =>
  h(
    "li.stack.tight.ranked",
    h("div.row", h("span.grow.clip", intent), h("span.soft.number", percent(confidence))),
    h("div.bar.meter", h("span", { style: { width: percent(confidence) } })),
  );
