// Reviewing a run: its screen, with the controls and keys that decide.

import { useLayoutEffect } from "preact/hooks";
import { blank, button, h, linkButton } from "../parts/dom.js";
import { counted, when } from "../parts/format.js";
import { DOWN, UP, useKeys } from "../parts/keys.js";
import { focusedRow, leaveRows, moveFocus, neighbour, useMarks } from "../parts/rows.js";
import { plainly } from "../parts/wording.js";
import { link, stay, withQuery } from "../session/address.js";
import { download } from "../session/api.js";
import { change, undoChosen } from "../session/changes.js";
import { useData } from "../session/data.js";
import { loaded } from "../session/problems.js";
import { decisionsOn } from "./decisions.js";
import { guidedMerge } from "./guided_merge.js";
import { firstToReview, runLayout } from "./layout.js";

export function Reviewing({ bot, parts: [id, chosenId] }) {
  const path = `/runs/${encodeURIComponent(id)}`;
  const query = useData(path, { every: () => 10 });
  const summary = useData("/runs", { fixed: true }).data?.runs.find((one) => one.id === id);
  const gone = blank(
    "This run no longer exists",
    "It was deleted, or it expired. What was decided in it is in History, unless it was erased.",
    linkButton("Open Discovery", link("discovery"), "primary"),
  );
  if (query.error?.status === 400) return h("div.card", gone); // no run has such an id
  return loaded(query, (run) => h(OpenRun, { bot, id, path, run, query, summary, chosenId }), gone);
}

function OpenRun({ bot, id, path, run, query, summary, chosenId }) {
  const choose = (candidate) => stay(link("discovery", id, candidate));
  useLayoutEffect(() => void (chosenId || choose(firstToReview(run))), [chosenId]);
  const chosen = run.candidates.find((one) => one.id === chosenId);
  const detailPath = chosen
    ? `${path}/candidates/${encodeURIComponent(chosenId)}?at=${run.revision}`
    : null;
  const details = useData(detailPath, { fixed: true, every: (data) => !data && 2 });
  const detail = details.data?.id === chosenId ? details.data : undefined;
  const marks = useMarks(chosenId, detail?.messages ?? []);

  const send = (decision, nextId, revision = run.revision) =>
    change("POST", `${path}/decisions`, { revision, decision }, (reply) => {
      query.replace(reply.run);
      if (nextId) choose(nextId);
    });
  // Nothing is decided about a candidate whose messages are not on the screen yet.
  const decisions =
    detail &&
    details.fresh &&
    decisionsOn(chosen, { run, detail, intents: bot.intents, marks, send });
  const to =
    (name, ...more) =>
    () =>
      decisions && decisions[name](...more);
  const move = (by) => () =>
    focusedRow() ? moveFocus(by) : choose(neighbour(run.candidates, chosenId, by));
  const guide = () => guidedMerge(path, send);

  useKeys([
    [DOWN, "Next candidate or message", move(1)],
    [UP, "Previous candidate or message", move(-1)],
    [["a"], "Accept as a new intent", to("accept")],
    [["r"], "Rename", to("rename")],
    [["m"], "Add it, or the marked messages, to an intent or a candidate", to("join")],
    [["s"], "Split off the marked messages, or cut it in two", to("split")],
    [["x"], "Reject", to("reject")],
    [["e", "ArrowRight"], "Go to the messages, where Space marks one", () => moveFocus(0)],
    [["d"], "Drop or restore the marked messages, or the current one", to("drop")],
    [["Escape", "ArrowLeft"], "Back to the candidates", leaveRows],
    [["g"], "Guided merge", guide],
  ]);

  const count = marks.marked.length;
  const controls = {
    actions: ({ verdict, new_examples: added }) => [
      button(
        added ? `Add ${counted(added, "new example")}` : count ? "Accept all" : "Accept",
        to("accept"),
        {
          key: "A",
          kind: "primary",
          disabled: verdict === "accepted" && !added,
        },
      ),
      button("Rename", to("rename"), { key: "R" }),
      button(count ? `Add ${count} to…` : "Add to…", to("join"), { key: "M" }),
      button(count ? `Split ${count} off` : "Split", to("split"), { key: "S" }),
      button(count ? "Reject all" : "Reject", to("reject"), {
        key: "X",
        disabled: verdict === "rejected",
      }),
      count > 0 &&
        button(
          `${marks.marked.every(({ dropped }) => dropped) ? "Restore" : "Drop"} ${count}`,
          to("drop"),
          { key: "D" },
        ),
    ],
    undo: ({ change: last }) =>
      last &&
      button("Undo", () => undoChosen(last), {
        kind: "quiet.undo",
        title: "Undo the last change to it",
      }),
    mark: (message) => (message.label ? h("span.no-mark") : marks.box(message)),
    action: (message) =>
      !message.label &&
      button(message.dropped ? "Restore" : "Drop", to("drop", [message]), {
        kind: "quiet.on-hover",
        tabIndex: -1,
      }),
  };
  const save = (label, name) =>
    button(label, () => download(`${path}/${name}`, name), { kind: "quiet" });
  const tools = [
    save("Report", "report.html"),
    save("Assignments", "assignments.csv"),
    linkButton("History", withQuery(link("history"), { run: id }), "quiet"),
    button("Guided merge", guide, { key: "G" }),
  ];
  const heading = {
    title: summary?.name ?? "Run",
    subtitle: summary && when(summary.created),
    tools,
  };
  return runLayout({
    run: { ...run, notes: run.notes.map(plainly) },
    chosenId,
    choose,
    detail,
    controls,
    ...heading,
  });
}
