// Lists: one whose item is chosen, and rows that the keyboard's focus goes through and marks.

import { useState } from "preact/hooks";
import { h } from "./dom.js";

const reveal = (element) => element?.scrollIntoView({ block: "nearest", container: "nearest" });

/** `items` have an `id`, and `draw` gives an item's contents. */
export function chooser(name, items, chosenId, choose, draw) {
  const place = items.findIndex(({ id }) => id === chosenId);
  const item = (one, at) =>
    h(
      "li.option",
      {
        key: one.id,
        id: `${name}-${at}`,
        role: "option",
        "data-id": one.id,
        "aria-selected": at === place,
        ref: at === place ? reveal : null,
        onClick: () => choose(one.id),
      },
      draw(one),
    );
  const active = place < 0 ? undefined : `${name}-${place}`;
  const props = { role: "listbox", "aria-label": name, "aria-activedescendant": active };
  return h("ol.scroll", { ...props, tabIndex: 0 }, items.map(item));
}

/** The id of the item `by` places from the chosen one, as far as the list goes. */
export function neighbour(items, chosenId, by) {
  const place = items.findIndex(({ id }) => id === chosenId) + by;
  return items[Math.max(0, Math.min(place, items.length - 1))]?.id;
}

const rows = () => [...document.querySelectorAll("main [data-row]")];

/** The `data-row` of the element that has the focus. */
export const focusedRow = () => document.activeElement.dataset.row;
export const leaveRows = () => document.querySelector("main [role=listbox]").focus();

/** From outside the rows, it goes to the first. */
export function moveFocus(by) {
  const place = rows().indexOf(document.activeElement);
  rows()[place < 0 ? 0 : place + by]?.focus();
}

/** Marks on `items`, which last while `scope` stays the same. */
export function useMarks(scope, items) {
  const [state, setState] = useState({});
  const ids = state.scope === scope ? state.ids : [];
  const marked = items.filter(({ id }) => ids.includes(id));
  const toggle = (id) =>
    setState({ scope, ids: ids.includes(id) ? ids.filter((one) => one !== id) : [...ids, id] });
  return {
    marked,
    clear: () => setState({}),
    /** What a key acts on: the marked items, or else the one that has the focus. */
    targets: () => (marked.length ? marked : items.filter(({ id }) => `${id}` === focusedRow())),
    box: ({ id, text }) =>
      h("input", {
        type: "checkbox",
        checked: ids.includes(id),
        onChange: () => toggle(id),
        "data-row": id,
        "aria-label": `Mark: ${text}`,
      }),
  };
}

// When the row that has the focus leaves its list, the one that takes its place gets it.
let last = null;
addEventListener("focusin", ({ target }) => {
  if (target.closest("dialog")) return;
  const isRow = target.matches("[data-row]");
  last = isRow ? { target, list: target.closest("ul, ol"), place: rows().indexOf(target) } : null;
});
new MutationObserver(() => {
  const lost = last && !last.target.isConnected && document.activeElement === document.body;
  if (lost && last.list.isConnected) (rows()[last.place] ?? rows().at(-1))?.focus();
}).observe(document.body, { childList: true, subtree: true });
