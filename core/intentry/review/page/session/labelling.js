// Giving texts an intent, from whichever screen.

import { ask, askChoice } from "../parts/dialogs.js";
import { OUT_OF_SCOPE, percent } from "../parts/format.js";
import { change } from "./changes.js";
import { reloadAll } from "./data.js";

/** `seen` are the labels that the reviewer knows them to have. Any other is asked about first. */
export async function label(texts, intent, seen = [], create = false) {
  const examples = texts.map((text) => ({ text, intent }));
  const replaces = [...new Set(seen.map((name) => name ?? OUT_OF_SCOPE))];
  try {
    await change("POST", "/examples", { examples, replaces, create });
  } catch (error) {
    if (error.code !== "already_labelled") throw error;
    await reloadAll();
    const relabel = () => label(texts, intent, [...replaces, ...error.choices], create);
    ask("Change its label?", error.message, "Relabel", relabel, { risky: true });
  }
}

/** `submit` gets a name, or null for out of scope, and whether that intent is yet to be made. */
export function askIntent(bot, title, { about, ranking = [], except }, submit) {
  // The model cannot rank an intent that was made a moment ago, so those come next.
  const names = bot.intents.toSorted((a, b) => b.pending - a.pending).map(({ name }) => name);
  const ranked = ranking.filter(({ intent }) => names.includes(intent));
  const choices = [
    ...ranked.map(({ intent, confidence }) => ({
      name: intent,
      intent,
      note: confidence ? percent(confidence) : "",
    })),
    { name: "Out of scope", intent: null, note: "no intent" },
    ...names
      .filter((name) => !ranked.some(({ intent }) => intent === name))
      .map((name) => ({ name, intent: name })),
  ].filter(({ intent }) => intent !== except);
  const other = (name) => ({ name, intent: name, note: "new intent", isNew: true });
  askChoice(
    title,
    { choices, about, other, hint: "Search, or name a new intent" },
    "Label",
    ({ intent, isNew = false }) => submit(intent, isNew),
  );
}

/** Asks which intent `texts` have, and labels them. */
export function relabel(bot, texts, seen, options, done) {
  const title =
    texts.length > 1 ? `Which intent do these ${texts.length} have?` : "Which intent is it?";
  const about = texts.length === 1 && `“${texts[0]}”`;
  askIntent(bot, title, { about, ...options }, (intent, isNew) =>
    label(texts, intent, seen, isNew).then(done),
  );
}
