// Importing labelled examples: each file is previewed, and then merged in.

import { useState } from "preact/hooks";
import { Asking, openDialog } from "../parts/dialogs.js";
import { button, form, h, words } from "../parts/dom.js";
import { counted, listed, number } from "../parts/format.js";
import { plainly } from "../parts/wording.js";
import { withQuery } from "../session/address.js";
import { account, sendFile } from "../session/api.js";
import { noteChange } from "../session/changes.js";
import { reloadAll, useData } from "../session/data.js";
import { readingFields, readingOptions } from "./choosing.js";

export function importFiles(files) {
  function Importing({ close }) {
    const [place, setPlace] = useState(0);
    const next = () => (place + 1 < files.length ? setPlace(place + 1) : close());
    return [
      files.length > 1 && h("p.soft", `File ${place + 1} of ${files.length}`),
      h(OneFile, { key: place, file: files[place], close: next }),
    ];
  }
  openDialog("Import examples", Importing, "wide");
}

function OneFile({ file, close }) {
  const [options, setOptions] = useState({});
  const path = withQuery("/examples/import", { name: file.name.slice(-200), ...options });
  const load = (key) => sendFile(key, file);
  const { data, error, fresh, reload } = useData(withQuery(path, { preview: true }), {
    load,
    fixed: true,
  });
  const title = h("strong.text", file.name);
  if (error) {
    const again = (values) => {
      const chosen = { ...options, ...readingOptions(values, error) };
      return JSON.stringify(chosen) === JSON.stringify(options) ? reload() : setOptions(chosen);
    };
    return form(
      "form.stack",
      again,
      title,
      h("p.notice.bad", { role: "alert" }, plainly(error.message)),
      readingFields(error, { labelled: true, options }),
      h("footer.row.wrap", button("Cancel", close), h("button.primary", "Read it again")),
    );
  }
  const submit = async () => {
    const { whole } = data.report; // as it was previewed
    const exact = withQuery(path, {
      whole: "whole" in options ? null : whole,
      reviewer: account.reviewer,
    });
    noteChange(await sendFile(exact, file));
    await reloadAll();
  };
  const setWhole = (whole) => setOptions({ ...options, whole });
  return h(
    Asking,
    { close, submit, confirm: "Import", ready: fresh },
    title,
    data ? preview(data, options.whole ?? data.report.whole, setWhole) : h("p.soft", "Reading…"),
  );
}

function preview({ read, report }, whole, setWhole) {
  const figure = (name, tone) =>
    h(`div.notice.figure.${report[name] ? tone : ""}`, h("strong", number(report[name])), name);
  const line = (shown, text, tone = "") => shown > 0 && h(`p.${tone && `notice.${tone}`}`, text);
  const texts = (count, title, some) =>
    count > 0 &&
    h(
      "details.notice.warn",
      h("summary", title),
      h(
        "ul",
        some.map((text) => words(text, "li.text")),
      ),
    );
  return [
    h("p.soft", plainly(read)),
    h(
      "div.figures",
      figure("added", "good"),
      figure("relabelled", "warn"),
      figure("removed", "bad"),
      figure("unchanged", ""),
    ),
    line(report.new_intents.length, `New intents: ${listed(report.new_intents)}.`),
    line(
      report.removed_intents.length,
      `Intents that will be deleted: ${listed(report.removed_intents)}.`,
      "bad",
    ),
    Object.entries(report.likely_renames).map(([old, name]) =>
      h("p", `${old} seems to have been renamed to ${name}.`),
    ),
    texts(
      report.conflict_count,
      `${counted(report.conflict_count, "text")} with two labels`,
      report.conflicts,
    ),
    texts(
      report.set_aside_count,
      `${counted(report.set_aside_count, "example")} from reviewers will be set aside`,
      report.set_aside.map(({ text, intent }) => `${text} (${intent})`),
    ),
    h(
      "label.row",
      h("input", {
        type: "checkbox",
        checked: whole,
        onChange: ({ target }) => setWhole(target.checked),
      }),
      h("span", "It is the bot's whole export: remove what the last one had and this one lacks"),
    ),
  ];
}
