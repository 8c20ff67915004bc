// History: everyone's changes to the catalogue, each with its undo.

import { blank, button, h, heading, linkButton, tag, words } from "../parts/dom.js";
import { dotted, when } from "../parts/format.js";
import { DOWN, UP, useKeys } from "../parts/keys.js";
import { focusedRow, moveFocus } from "../parts/rows.js";
import { link, withQuery } from "../session/address.js";
import { undoChosen } from "../session/changes.js";
import { useData } from "../session/data.js";
import { pager } from "../session/paging.js";
import { loaded } from "../session/problems.js";

const PAGE = 50;

export function History({ query: { run, before } }) {
  const history = useData(withQuery("/changes", { run, before, limit: PAGE }));
  useKeys([
    [DOWN, "Next change", () => moveFocus(1)],
    [UP, "Previous change", () => moveFocus(-1)],
    [["z"], "Undo the current change", () => focusedRow() && undoChosen(Number(focusedRow()))],
  ]);
  const draw = ({ changes }) => [
    changes.length
      ? h("ol.card.list", changes.map(changeRow))
      : h(
          "div.card",
          blank("Nothing has been changed", "Every label, decision and import is listed here."),
        ),
    pager(changes, PAGE),
  ];
  return h(
    "div.narrow.stack",
    heading(
      run ? "History of a run" : "History",
      "Any change can be undone, unless a later one depends on it.",
      run && [
        linkButton("All changes", link("history"), "quiet"),
        linkButton("Back to the run", link("discovery", run)),
      ],
    ),
    loaded(history, draw),
  );
}

function changeRow(change) {
  const { id, kind, undone_by: undone, can_undo: canUndo } = change;
  const isFinal = undone || ["undo", "erasure"].includes(kind);
  const text = ({ text, removed }) => words(text, `li.clip.soft.small.${removed ? "struck" : ""}`);
  return h(
    "li.row.wrap.padded.change",
    { key: id, tabIndex: -1, "data-row": id, is: { undone } },
    h(
      "div.title.stack.tight",
      h("strong.text", change.summary),
      change.texts.length > 0 && h("ul.quoted", change.texts.map(text)),
      h("p.soft.small", dotted(`#${id}`, change.reviewer, when(change.time))),
    ),
    undone && tag(`undone by #${undone}`),
    change.pending && tag("not served yet", "warn"),
    !isFinal &&
      button("Undo", () => undoChosen(id), {
        kind: canUndo ? "" : "quiet",
        title: canUndo ? null : "A later change depends on it",
      }),
  );
}
