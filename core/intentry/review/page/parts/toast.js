// A line that says what has just happened.

import { button, h, redraw } from "./dom.js";

const SECONDS_SHOWN = 6;
let shown = null;
let timer;

/** `action` is a [label, action] pair. */
export function toast(message, action) {
  shown = message && { message, action };
  clearTimeout(timer);
  if (message) timer = setTimeout(toast, SECONDS_SHOWN * 1000);
  redraw();
}

export const Toast = () =>
  h(
    "div.row",
    { id: "toast", role: "status" },
    shown && [h("span.text.grow", shown.message), shown.action && button(...shown.action)],
  );
