// Numbers, times and names in words.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (part, whole = 1) => `${Math.round((100 * part) / (whole || 1))}%`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);
export const some = (names, most = 6) =>
  listed(
    names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names,
  );
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export function when(time) {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, {
    year,
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}
export const day = (time) =>
  new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

export const OUT_OF_SCOPE = "out_of_scope"; // the API's name for no intent
export const intentName = (name) => (!name || name === OUT_OF_SCOPE ? "out of scope" : name);

const REASONS = {
  empty: "it is empty",
  unreadable: "the model cannot read it",
  unfamiliar: "it is like no example",
  like_out_of_scope_example: "it is like an out-of-scope example",
  rejected: "it is like a rejected candidate",
  candidate: "it is like a candidate",
  chatter: "it is small talk",
  negated: "it says the opposite of an intent",
  other_intent: "its intent was not among those asked for",
  low_confidence: "the model is not sure enough",
};
export const reasonInWords = (reason) => REASONS[reason] ?? reason?.replaceAll("_", " ");
