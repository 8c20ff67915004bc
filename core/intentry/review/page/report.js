// report.html: a run's screen, over data that is in the file.

import { useState } from "preact/hooks";
import { Dialogs } from "./parts/dialogs.js";
import { button, h, mount } from "./parts/dom.js";
import { brand } from "./parts/icons.js";
import { DOWN, UP, showShortcuts, useKeys } from "./parts/keys.js";
import { neighbour } from "./parts/rows.js";
import { firstToReview, runLayout } from "./run/layout.js";

const { run, details } = JSON.parse(document.querySelector("#snapshot").textContent);

function Report() {
  const [chosenId, choose] = useState(firstToReview(run));
  useKeys([
    [DOWN, "Next candidate", () => choose(neighbour(run.candidates, chosenId, 1))],
    [UP, "Previous candidate", () => choose(neighbour(run.candidates, chosenId, -1))],
  ]);
  const shortcuts = button("Shortcuts", showShortcuts, { key: "?", kind: "quiet.optional" });
  return h(
    "div.report",
    h("header.row", brand(), h("span.grow"), shortcuts),
    h(
      "main",
      runLayout({ run, title: "Discovery report", chosenId, choose, detail: details[chosenId] }),
    ),
  );
}

mount(() => [h(Report), h(Dialogs)]);
