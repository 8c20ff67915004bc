// The 2-D map: a disc for each cluster, and a dot for some of its messages.

import { h } from "../parts/dom.js";
import { counted } from "../parts/format.js";

const MAP_SIZE = 400;
const LABEL = { letter: 5.8, height: 13, letters: 24, always: 6, most: 30 };

export function clusterMap(run, chosenId, choose) {
  const clusters = [
    ...run.intents.map((intent) => ({ ...intent, sources: [intent.id], verdict: "known" })),
    ...run.candidates.filter((candidate) => candidate.id !== chosenId),
    ...run.candidates.filter((candidate) => candidate.id === chosenId),
  ];
  const discsOf = (cluster) =>
    cluster.sources.map((id) => {
      const { x, y, radius } = run.discs[id];
      return { cx: x * MAP_SIZE, cy: y * MAP_SIZE, r: radius * MAP_SIZE };
    });
  const disc = (cluster, place) => {
    const id = cluster.verdict !== "known" && cluster.id;
    return h(
      `circle.disc.${cluster.verdict}`,
      { ...place, is: { chosen: id === chosenId }, onClick: () => id && choose(id) },
      h("title", `${cluster.name}: ${counted(cluster.size, "message")}`),
    );
  };
  const dots = (cluster) =>
    h(`path.${cluster.verdict}`, {
      d: cluster.points.map(([x, y]) => `M${x * MAP_SIZE} ${y * MAP_SIZE}h0`).join(""),
      "stroke-width": clusters.length > 60 ? 1.3 : 2.8,
    });
  const importance = (one) => [one.id === chosenId, one.verdict !== "known", one.size];
  const byImportance = clusters.toSorted(
    (a, b) =>
      importance(b)
        .map((value, at) => value - importance(a)[at])
        .find(Boolean) ?? 0,
  );
  return h(
    "svg.map",
    { viewBox: `-24 -14 ${MAP_SIZE + 48} ${MAP_SIZE + 36}`, role: "img", "aria-label": "Clusters" },
    clusters.map((cluster) => discsOf(cluster).map((place) => disc(cluster, place))),
    clusters.map(dots),
    mapLabels(
      byImportance.slice(0, LABEL.most).map((cluster) => [cluster, discsOf(cluster)[0]]),
      clusters.flatMap(discsOf),
    ),
  );
}

/** Names under or over their discs. One that would cover a name or a disc is left out. */
function mapLabels(placed, discs) {
  const taken = [];
  return placed.map(([{ name, verdict }, { cx, cy, r }], rank) => {
    const text = name.length > LABEL.letters ? `${name.slice(0, LABEL.letters - 1)}…` : name;
    const half = (text.length * LABEL.letter) / 2;
    const x = Math.min(Math.max(cx, half - 20), MAP_SIZE + 20 - half);
    const coversName = (y) =>
      taken.some(
        (other) =>
          Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < LABEL.height,
      );
    const coversDisc = (y) =>
      discs.some(
        (disc) => Math.hypot(Math.max(0, Math.abs(disc.cx - x) - half), disc.cy - y + 4) < disc.r,
      );
    const free = [cy + r + 11, cy - r - 3].filter((y) => !coversName(y));
    const y = free.find((y) => !coversDisc(y)) ?? (rank < LABEL.always ? free[0] : undefined);
    if (y === undefined) return null;
    taken.push({ x, y, half });
    return h(`text.${verdict}`, { x, y }, text);
  });
}
