// Changing the catalogue, and taking back this tab's own changes, the latest first.

import { ask, tell } from "../parts/dialogs.js";
import { redraw } from "../parts/dom.js";
import { when } from "../parts/format.js";
import { toast } from "../parts/toast.js";
import { plainly } from "../parts/wording.js";
import { address, botName, go, link, withQuery } from "./address.js";
import { account, call, get, post } from "./api.js";
import { reloadAll } from "./data.js";

const STORED_AS = `changes:${botName}`;
const MOST_KEPT = 1000;
let own = JSON.parse(sessionStorage.getItem(STORED_AS) ?? "[]"); // {id, summary, hash}

function keep(changes) {
  own = changes.slice(-MOST_KEPT);
  sessionStorage.setItem(STORED_AS, JSON.stringify(own));
  redraw();
}

const forget = (id) => keep(own.filter((one) => one.id !== id));
export const lastOwnChange = () => own.at(-1);

/** Notes the change in a reply, whichever route gave it, so that U can take it back. */
export function noteChange(reply) {
  const made = reply.made ?? reply.change;
  if (!made) return toast("Nothing has changed: it was so already.");
  const { id, summary } = typeof made === "number" ? { id: made, summary: reply.summary } : made;
  keep([...own, { id, summary, hash: location.hash }]);
  toast(summary, ["Undo", undoLast]);
}

/** `show` puts the reply on the screen. By default everything is read again. */
export async function change(method, path, body, show = () => reloadAll()) {
  const { reviewer } = account;
  const reply = await (body
    ? call(method, path, { ...body, reviewer })
    : call(method, withQuery(path, { reviewer })));
  noteChange(reply);
  await show(reply);
  return reply;
}

async function undo(id) {
  const reply = await post(`/changes/${id}/undo`, { reviewer: account.reviewer });
  forget(id);
  await reloadAll();
  toast(reply.change.summary);
}

/** Someone else's change is shown first, since it may have come after the screen was drawn. */
export async function undoChosen(id) {
  if (own.some((one) => one.id === id)) return undo(id);
  const { summary, reviewer, time } = await get(`/changes/${id}`);
  const about = `${summary}. ${reviewer ?? "Someone"} did this on ${when(time)}, not in this tab.`;
  ask("Undo this change?", about, "Undo", () => undo(id), { risky: true });
}

/** A change that cannot be undone stays the last one, until the reviewer passes over it. */
export async function undoLast() {
  const last = lastOwnChange();
  if (!last) return toast("You have changed nothing in this tab. History has everyone's changes.");
  try {
    // After an erasure, or with a new bot of the same name, the number is not this change's.
    const stored = await get(`/changes/${last.id}`);
    if (stored.summary !== last.summary) throw Object.assign(new Error(), { status: 404 });
    await undo(last.id);
    if (address().screen !== "history") go(last.hash);
  } catch (error) {
    if (![404, 409].includes(error.status)) throw error;
    await reloadAll();
    tell(
      "Nothing was undone",
      error.status === 404
        ? `“${last.summary}” is no longer in the history.`
        : plainly(error.message),
      ["Open History", () => go(link("history"))],
      ["Pass over this change", () => forget(last.id)],
    );
  }
}
