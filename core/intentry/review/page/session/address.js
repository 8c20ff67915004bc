// The address: /bots/NAME/ says which bot, and #/screen/part?query what is shown.

import { redraw } from "../parts/dom.js";

const DEFAULT_BOT = "default";
const place = location.pathname.match(/^(.*?)(?:\/bots\/([^/]+))?\/$/);

/** What comes before every route, behind a proxy. */
export const serverRoot = place[1];
export const botName = place[2] ?? DEFAULT_BOT;
export const botRoot = (name) => (name === DEFAULT_BOT ? serverRoot : `${serverRoot}/bots/${name}`);
export const openBot = (name, hash = "") => location.assign(`${botRoot(name)}/${hash}`);

/** Lists become repeated parameters, and empty values are left out. */
export function withQuery(path, values) {
  const pairs = Object.entries(values)
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]))
    .filter(([, value]) => ![undefined, null, ""].includes(value));
  return pairs.length ? path + (path.includes("?") ? "&" : "?") + new URLSearchParams(pairs) : path;
}

export const link = (...parts) => `#/${parts.filter(Boolean).map(encodeURIComponent).join("/")}`;

// Unlike decodeURIComponent, it takes a mistyped address too.
const decoded = (part) => new URLSearchParams(`part=${part}`).get("part");

export function address() {
  const [path, query] = location.hash.slice(2).split("?");
  const [screen, ...parts] = path.split("/").map(decoded);
  return { screen, parts, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function go(hash) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  redraw();
}

/** For a choice within a screen, which Back should not step through. */
export function stay(hash) {
  history.replaceState(null, "", hash);
  redraw();
}

/** This address, with some of its query changed. */
export const withParameters = (changed) =>
  withQuery(location.hash.split("?")[0], { ...address().query, ...changed });
