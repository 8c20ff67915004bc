// Line drawings on a grid of 24 by 24.

import { h } from "./dom.js";

const PATHS = {
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  intents: "M9 6h12M9 12h12M9 18h12M4 6h.01M4 12h.01M4 18h.01",
  try: "M4 5h16v11H10l-4 4v-4H4z",
  discovery: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5l5 5",
  traffic: "M3 12h4l3-7 4 14 3-7h4",
  quality: "M4 4v16h16M8 15l4-5 3 3 5-7",
  models: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  history: "M3.5 12a8.5 8.5 0 1 0 17 0a8.5 8.5 0 1 0-17 0M12 7v5l3 2",
  settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
  start: "M5 21V4M5 4h13l-3 4.5 3 4.5H5",
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: PATHS[name] }));

export const brand = () =>
  h(
    "span.brand",
    h(
      "svg",
      { viewBox: "0 0 24 24", "aria-hidden": true },
      h("circle", { cx: 8, cy: 15, r: 7 }),
      h("circle", { cx: 18, cy: 6, r: 4.5 }),
      h("circle", { cx: 20, cy: 18, r: 2.5 }),
    ),
    h("span", "Intentry"),
  );
