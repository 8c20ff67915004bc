// Shares with their intervals: one as a bar, and several over time.

import { h } from "./dom.js";
import { counted, day, percent } from "./format.js";

const AREA = { left: 38, right: 312, top: 10, bottom: 140 };
const MOST_DATES = 4;

export const intervalInWords = ({ low, high }) => `${Math.round(100 * low)}–${percent(high)}`;

export const intervalBar = ({ value, low, high }) =>
  h(
    "span.interval",
    { title: intervalInWords({ low, high }) },
    h("span.range", { style: { left: percent(low), width: percent(high - low) } }),
    h("span.value", { style: { left: percent(value) } }),
  );

/** `points` have a start, an end and an estimate. `periods` set the axis, so that plots line up. */
export function timePlot(title, points, periods) {
  const [from, to] = [periods[0].start, periods.at(-1).end].map(Date.parse);
  const floor = Math.min(...points.map(({ low }) => low)) < 0.5 ? 0 : 0.5;
  const middle = ({ start, end }) => (Date.parse(start) + Date.parse(end)) / 2;
  const x = (period) =>
    AREA.left + ((middle(period) - from) / (to - from)) * (AREA.right - AREA.left);
  const y = (share) => AREA.bottom - ((share - floor) / (1 - floor)) * (AREA.bottom - AREA.top);
  const level = (share) => [
    h("path.grid", { d: `M${AREA.left} ${y(share)}H${AREA.right}` }),
    h("text", { x: AREA.left - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  const inWords = (one) =>
    `${day(one.start)}: ${percent(one.value)} (${intervalInWords(one)}), from ${counted(one.labels, "label")}`;
  const point = (one) =>
    h(
      "g.point",
      h("title", inWords(one)),
      h("path.range", { d: `M${x(one)} ${y(one.low)}V${y(one.high)}` }),
      h("circle", { cx: x(one), cy: y(one.value), r: 3.5 }),
    );
  const dated = [];
  for (const period of periods) {
    if (
      !dated.length ||
      x(period) - x(dated.at(-1)) > (AREA.right - AREA.left) / (MOST_DATES + 1.5)
    )
      dated.push(period);
  }
  return h(
    "svg.plot",
    {
      viewBox: "0 0 328 164",
      role: "img",
      "aria-label": `${title}. ${points.map(inWords).join("; ")}`,
    },
    [floor, (1 + floor) / 2, 1].map(level),
    dated.map((period) =>
      h("text", { x: x(period), y: AREA.bottom + 18, "text-anchor": "middle" }, day(period.start)),
    ),
    h("path.line", { d: `M${points.map((one) => `${x(one)} ${y(one.value)}`).join("L")}` }),
    points.map(point),
  );
}
