// Discovery: upload logs, watch their jobs, and open a run.

import { useEffect, useRef } from "preact/hooks";
import { DropZone } from "../files/choosing.js";
import { jobCards, needsAttention, uploadCards, useDiscoveryJobs } from "../files/jobs.js";
import { sent, uploadLog, uploads } from "../files/uploads.js";
import { ask } from "../parts/dialogs.js";
import { button, h, heading, tag } from "../parts/dom.js";
import { counted, dotted, percent, when } from "../parts/format.js";
import { DOWN, UP, useKeys } from "../parts/keys.js";
import { moveFocus } from "../parts/rows.js";
import { coverageBar } from "../run/overview.js";
import { go, link, withQuery } from "../session/address.js";
import { account, call } from "../session/api.js";
import { isActive } from "../session/bot.js";
import { reloadAll, useData } from "../session/data.js";
import { loaded } from "../session/problems.js";
import { discoverInTraffic } from "./traffic.js";

export function Discovery({ bot }) {
  const jobs = useDiscoveryJobs().data?.jobs;
  const done = jobs?.filter(({ state }) => state === "done").map(({ id }) => id);
  const runs = useData(done ? `/runs?done=${done.length}` : null);

  // The log that this tab sent opens when it is ready, unless more is under way or went wrong.
  const earlier = useRef();
  useEffect(() => {
    const ready = done?.filter((id) => sent.has(id) && earlier.current?.includes(id) === false);
    const isQuiet =
      !uploads.size &&
      !jobs?.some((job) => sent.has(job.id) && (isActive(job) || needsAttention(job)));
    if (ready?.length === 1 && isQuiet && !document.querySelector("dialog"))
      go(link("discovery", ready[0]));
    earlier.current = done;
  }, [jobs]);
  useKeys([
    [DOWN, "Next run", () => moveFocus(1)],
    [UP, "Previous run", () => moveFocus(-1)],
  ]);

  return h(
    "div.narrow.stack",
    heading(
      "Discovery",
      "Find the intents that your bot is missing.",
      bot.settings.capture && button("Discover in traffic…", discoverInTraffic),
    ),
    h(DropZone, {
      name: "logs",
      title: "Drop logs here",
      about:
        "CSV, JSON, Excel, Parquet, plain text, or a help desk's or a bot platform's export. Personal details are masked, and the file is then deleted.",
      label: "Choose logs",
      take: (files) => files.forEach((file) => uploadLog(file)),
    }),
    uploadCards(),
    jobCards(jobs ?? [], "/discover/jobs"),
    loaded(runs, (data) => data.runs.length > 0 && h("ul.card.list.runs", data.runs.map(runRow))),
  );
}

function runRow(run) {
  const { id, name, coverage } = run;
  return h(
    "li.row.wrap.padded",
    { key: id },
    h(
      "div.title",
      h(
        "a.text",
        { href: link("discovery", id), title: run.read, "data-row": id },
        h("strong", name),
      ),
      h(
        "p.soft.small",
        dotted(
          when(run.created),
          counted(coverage.rows, "message"),
          counted(run.candidates, "candidate"),
        ),
      ),
    ),
    h(
      "div.stack.tight.share",
      coverageBar(coverage),
      h("p.soft.small", `${percent(coverage.known, coverage.rows)} known`),
    ),
    h(
      "span.state",
      run.undecided ? tag(`${run.undecided} to review`, "open") : tag("reviewed", "good"),
    ),
    button("Delete", () => askToDelete(run), { kind: "quiet" }),
  );
}

function askToDelete({ id, name }) {
  const body = [
    h("p", "Its messages and results are deleted for good. What was decided in it stays."),
    h(
      "label.row",
      h("input", { type: "checkbox", name: "forget" }),
      h("span", "Also erase its texts from the catalogue, and the models that have learnt them"),
    ),
  ];
  const submit = async (values) => {
    await call(
      "DELETE",
      withQuery(`/runs/${id}`, { forget: values.has("forget"), reviewer: account.reviewer }),
    );
    await reloadAll();
  };
  ask(`Delete ${name}?`, body, "Delete", submit, { risky: true });
}
