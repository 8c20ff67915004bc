// The Logs screen: upload a log, watch its job, and open a run.

const isActive = ({ state }) => state === "queued" || state === "running";

function progressCard(name, { stage, done, total }, cancel) {
  const share = done && total ? percent(done, total) : "";
  const amount = share || (done ? number(done) : "");
  return h(
    "div.card.padded.stack.tight.job",
    h(
      "div.row",
      h("strong.grow.clip", name),
      h("span.soft", `${stage} ${amount}`),
      cancel && button("Cancel", cancel, { kind: "quiet" }),
    ),
    h(
      `div.bar.meter.${share ? "" : "unknown"}`,
      { role: "progressbar", "aria-valuetext": `${stage} ${amount}` },
      h("span", { style: { width: share } }),
    ),
  );
}

/** The jobs under way, and the newest one if it failed. `path` is where they were listed. */
function jobCards(jobs, path, refresh) {
  const cancel =
    ({ id }) =>
    () =>
      request("DELETE", `${path}/${id}`).then(refresh);
  return [
    jobs[0]?.error &&
      h("p.notice.bad", { role: "alert" }, h("strong", `${jobs[0].name}: `), jobs[0].error),
    jobs.filter(isActive).map((job) => progressCard(job.name, job.progress, cancel(job))),
  ];
}

/** Redraws only on a change, so that polling does not take the keyboard's focus away. */
function redraw(element, data, draw) {
  const stamp = JSON.stringify(data);
  if (element.stamp !== stamp) fill(element, draw()).stamp = stamp;
}

class LogsScreen {
  constructor() {
    this.refreshSeconds = 1;
    this.column = h("input", { type: "text", placeholder: "found by its name", maxlength: 200 });
    this.uploading = h("div", { hidden: true });
    this.jobs = h("div.stack");
    this.runs = h("section.card");
    this.element = h("div.narrow.stack", this.dropZone(), this.uploading, this.jobs, this.runs);
  }

  dropZone() {
    const picker = h("input", { type: "file", hidden: true, onchange: () => take(picker.files) });
    const take = ([file]) => file && this.upload(file).finally(() => (picker.value = ""));
    const hover = (over) => (event) => {
      event.preventDefault();
      zone.classList.toggle("over", over);
      if (event.type === "drop") take(event.dataTransfer.files);
    };
    const zone = h(
      "section.card.stack.drop-zone",
      { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
      h("h1", "Find the intents that your bot is missing"),
      h(
        "p.soft",
        "Drop a log here: CSV, JSON Lines, Excel, Parquet, Rasa tracker events or plain text.",
      ),
      button("Choose a log", () => picker.click(), { kind: "primary" }),
      h(
        "p.soft.small",
        "E-mail addresses and phone, card and account numbers are masked, and the file is then deleted.",
      ),
      h("details.soft.small", h("summary", "Options"), h("label.row", "Text column", this.column)),
      picker,
    );
    return zone;
  }

  async upload(file) {
    const show = (done, total) =>
      (fill(this.uploading, progressCard(file.name, { stage: "Uploading", done, total })).hidden =
        false);
    try {
      show(0, file.size);
      this.awaited = (await uploadLog(file, this.column.value.trim(), show)).id;
      await this.refresh();
    } finally {
      this.uploading.hidden = true;
    }
  }

  async refresh() {
    const [{ jobs }, { runs }] = await Promise.all([get("/discover/jobs"), get("/runs")]);
    this.refreshSeconds = jobs.some(isActive) ? 1 : 3;
    redraw(this.jobs, jobs, () => jobCards(jobs, "/discover/jobs", () => this.refresh()));
    redraw(this.runs, runs, () => this.table(runs));
    const ready = runs.some(({ id }) => id === this.awaited);
    if (ready && this.element.isConnected) location.hash = `#/review/${this.awaited}`;
  }

  table(runs) {
    if (!runs.length) return h("p.empty", "No runs yet. Each log that you upload is listed here.");
    const row = (run) =>
      h(
        "tr",
        h(
          "td",
          h("a", { href: `#/review/${run.id}`, title: run.read }, h("strong", run.name)),
          h("p.soft.small", when(run.created)),
        ),
        h("td.number.optional", number(run.coverage.rows)),
        h(
          "td.optional",
          { style: { width: "26%" } },
          coverageBar(run.coverage),
          h("p.soft.small", `${percent(run.coverage.known, run.coverage.rows)} known`),
        ),
        h("td.number.optional", number(run.candidates)),
        h(
          "td",
          run.undecided
            ? h("span.tag.open", `${run.undecided} to review`)
            : h("span.tag.good", "reviewed"),
        ),
        h(
          "td.number",
          button("Delete", () => this.remove(run), { kind: "quiet" }),
        ),
      );
    const headings = [
      h("th", "Run"),
      h("th.number.optional", "Messages"),
      h("th.optional", "Coverage"),
      h("th.number.optional", "Candidates"),
    ];
    return h("table", h("tr", headings, h("th"), h("th")), runs.map(row));
  }

  remove({ id, name }) {
    const forget = h("input", { type: "checkbox" });
    const children = [
      h("p", "Its messages and results are deleted for good."),
      h("label.row", forget, "Also forget what was accepted and rejected in it"),
    ];
    ask(`Delete ${name}?`, children, "Delete", async () => {
      await request("DELETE", `/runs/${id}?forget=${forget.checked}`);
      await this.refresh();
    });
  }
}
