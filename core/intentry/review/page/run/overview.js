// Where a log's rows went.

import { h } from "../parts/dom.js";
import { counted, dotted, number, percent, sum } from "../parts/format.js";

const COVERAGE = [
  ["known", "known", "known intents"],
  ["candidate", "candidate-rows", "candidates"],
  ["out_of_scope", "out-of-scope", "out of scope"],
];

export function coverageBar(coverage) {
  const parts = COVERAGE.filter(([field]) => coverage[field]);
  return h(
    "div.bar",
    parts.map(([field, tone, label]) =>
      h(`span.${tone}`, { style: { flex: coverage[field] }, title: label }),
    ),
  );
}

export function overview(run, { title, subtitle, tools }) {
  const { coverage } = run;
  const reasons = Object.entries(coverage.reasons)
    .map(([reason, rows]) => `${number(rows)} ${reason.replaceAll("_", " ")}`)
    .join(", ");
  const learnt = run.candidates.filter(({ verdict }) => ["accepted", "added"].includes(verdict));
  const recovered = sum(learnt.map((candidate) => candidate.effect.recovers));
  const facts = dotted(subtitle, counted(coverage.rows, "message"));
  return [
    h(
      "div.row.wrap",
      h("h1", title),
      h("span.soft.grow.facts", { title: `Model ${run.model}` }, facts),
      h("div.row.wrap", tools),
    ),
    coverageBar(coverage),
    h(
      "div.row.wrap.coverage",
      COVERAGE.map(([field, tone, label]) =>
        h(
          `span.row.${tone}`,
          h("span.dot"),
          h("strong", `${percent(coverage[field], coverage.rows)} ${label}`),
          field === "out_of_scope"
            ? h("span.soft.clip.grow", { title: reasons }, reasons)
            : h("span.soft", number(coverage[field])),
        ),
      ),
      learnt.length > 0 &&
        h("strong.good.toned", `Decisions so far recover ${counted(recovered, "message")}`),
    ),
    run.notes.map((note) => h("p.notice.warn", note)),
  ];
}

export function repeatedMessages(run) {
  if (!run.repeated.length) return null;
  return h(
    "section.card.panel",
    h("header", h("h3", "Most repeated out of scope")),
    h(
      "ul.scroll",
      run.repeated.map(({ text, count }) =>
        h(
          "li.row.message",
          h("span.grow.clip", { dir: "auto", title: text }, text),
          h("span.soft.number", `×${number(count)}`),
        ),
      ),
    ),
  );
}
