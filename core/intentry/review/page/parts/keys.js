// The keyboard. A component gives `useKeys` its [keys, what they do, action] rows.

import { useLayoutEffect, useRef } from "preact/hooks";
import { tell } from "./dialogs.js";
import { h } from "./dom.js";
import { exclusively } from "./guard.js";

export const DOWN = ["j", "ArrowDown"];
export const UP = ["k", "ArrowUp"];
const NAMES = {
  ArrowDown: "↓",
  ArrowUp: "↑",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Enter: "Enter",
};

const tables = new Set();
const shortcuts = () => [...tables].flatMap((table) => table.current).filter(Boolean);

export function useKeys(rows) {
  const table = useRef();
  table.current = rows;
  useLayoutEffect(() => {
    tables.add(table);
    return () => tables.delete(table);
  }, []);
}

export const SEARCH = [
  ["/"],
  "Search",
  () => document.querySelector("main [type=search]").select(),
];

export function showShortcuts() {
  const row = ([keys, meaning]) =>
    h(
      "li.row",
      h("span.grow", meaning),
      keys.map((key) => h("kbd", NAMES[key] ?? key.toUpperCase())),
    );
  tell("Keyboard shortcuts", h("ul.stack.tight.shortcuts", shortcuts().map(row)));
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
    if (event.key !== "Escape") return;
    event.preventDefault(); // it would empty a search box
    return event.target.blur();
  }
  if (event.key === "Enter" && event.target.matches("button, a, summary")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const act = key === "?" ? showShortcuts : shortcuts().find(([keys]) => keys.includes(key))?.[2];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || [...DOWN, ...UP].includes(key)) exclusively(() => act(key));
});
