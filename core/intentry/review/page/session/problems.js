// Where every failure is shown: what happened, and the control that fixes it.

import { tell } from "../parts/dialogs.js";
import { blank, button, h } from "../parts/dom.js";
import { Mistake } from "../parts/guard.js";
import { plainly } from "../parts/wording.js";
import { go, link } from "./address.js";
import { Refusal } from "./api.js";
import { reloadAll } from "./data.js";

const FIXES = {
  no_model: ["Set this bot up", "start"],
  nothing_accepted: ["Open Intents", "intents"],
  no_traffic: ["Open Settings", "settings"],
  held_back: ["Open Models", "models"],
};

function fixesFor({ code }) {
  const [label, screen] = FIXES[code] ?? [];
  return label ? [[label, () => go(link(screen))]] : [];
}

/** For an action that failed. It is a dialog, so that the next key press cannot go past it. */
export function complain(error) {
  if (!(error instanceof Refusal || error instanceof Mistake)) reportError(error);
  if (error.status === 401) return;
  const isStale = [404, 409].includes(error.status);
  if (isStale || error.status === 400) reloadAll();
  tell(
    isStale ? "Nothing was changed" : "That did not work",
    plainly(error.message),
    ...fixesFor(error),
  );
}

/**
 * Draws a query's data, or else why there is none. `gone` is drawn if it no longer exists.
 * Through an outage the data stays, and the banner says so.
 */
export function loaded(query, draw, gone) {
  const { data, error } = query;
  if (error?.status === 404 && gone) return h("div.card", gone);
  if (data && error?.status !== 404) return draw(data);
  if (!error) return h("p.empty.waiting", "Loading…");
  const fixes = fixesFor(error);
  const title = error.code === "no_model" ? "This needs a model" : "This cannot be shown";
  const controls = (fixes.length ? fixes : [["Try again", query.reload]]).map((fix) =>
    button(...fix, { kind: "primary" }),
  );
  return h("div.card", { role: "alert" }, blank(title, plainly(error.message), controls));
}
