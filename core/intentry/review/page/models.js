// The Models screen: export what was accepted, retrain, compare, promote and roll back.

const HELD_OUT = {
  accepted: "Accepted messages",
  settled: "Messages that the earlier model was sure of",
  unanswered: "Messages that should get no intent",
  test_set: "Your test set",
};

class ModelsScreen {
  constructor() {
    this.refreshSeconds = 1;
    this.accepted = h("section.card.padded.stack");
    this.jobs = h("div.stack");
    this.models = h("div.stack");
    this.element = h("div.narrow.stack", this.accepted, this.jobs, h("h3", "Models"), this.models);
  }

  async refresh() {
    const [{ intents }, { jobs }, listing] = await Promise.all(
      ["/accepted", "/models/jobs", "/models"].map(get),
    );
    const training = jobs.some(isActive);
    this.refreshSeconds = training ? 1 : 5;
    redraw(this.accepted, [intents, training, listing.pending, listing.refused], () =>
      this.summary(intents, training, listing),
    );
    redraw(this.jobs, jobs, () => jobCards(jobs, "/models/jobs", () => this.refresh()));
    redraw(this.models, listing, () => listing.models.map((model) => this.card(model, listing)));
  }

  async change(path, body, message) {
    try {
      await post(path, body);
      toast(message);
    } finally {
      await this.refresh();
    }
  }

  summary(intents, training, { pending, refused }) {
    const disabled = !intents.length;
    const save = (label, format, name) =>
      button(label, () => download(`/accepted/export?format=${format}`, name), { disabled });
    const retrain = () =>
      exclusively(() => this.change("/models/jobs", {}, "Retraining has been queued."));
    const tag = (intent) =>
      h(`span.tag.${intent.new ? "good" : ""}`, `${intent.name} +${number(intent.examples)}`);
    return [
      h(
        "div.row.wrap",
        h("h1.grow", "Accepted intents"),
        save("Export CSV", "csv", "accepted.csv"),
        save("Export Rasa YAML", "rasa", "accepted.yml"),
        button("Retrain", retrain, { kind: "primary", disabled: training || (disabled && !pending) }),
      ),
      h(
        "p.soft",
        disabled
          ? "Nothing has been accepted yet. Review a run, and its examples collect here."
          : "Examples from every run; green marks an intent that the served model lacks. A retrained model is not served until you promote it.",
      ),
      !disabled && h("div.row.wrap", intents.map(tag)),
      pending > 0 && h("p.pending", `The served model has yet to learn ${counted(pending, "change")}.`),
      refused && h("p.notice.bad", `An earlier model is being served. ${refused}`),
    ];
  }

  card({ version, created, intents, comparison }, { current, previous, models }) {
    const serving = version === current;
    // Against what is served now, which may not be the model that it was compared with.
    const other = serving ? comparison?.against : current;
    const earlier = models.find((model) => model.version === other)?.intents ?? intents;
    const added = intents.filter((intent) => !earlier.includes(intent));
    const dropped = earlier.filter((intent) => !intents.includes(intent));
    const promote = (force) =>
      this.change(`/models/${version}/promote`, { current, force }, `Now serving ${version}.`);
    const overrule = () =>
      ask(
        "Promote a model that did worse?",
        h("p", "You can roll back afterwards."),
        "Promote",
        () => promote(true),
      );
    const rollBack = () =>
      this.change("/models/rollback", { current }, `Rolled back to ${previous}.`);
    return h(
      "section.card.model",
      h(
        "div.padded.row.wrap",
        h(
          "div.grow",
          h(
            "div.row.wrap",
            h("h2", version),
            serving && h("span.tag.good", "serving"),
            comparison?.worse && h("span.tag.bad", serving ? "did worse" : "held back"),
          ),
          h(
            "p.soft",
            `${when(created)} · ${counted(intents.length, "intent")}`,
            added.length > 0 && ` · new: ${added.join(", ")}`,
            dropped.length > 0 && ` · without: ${dropped.join(", ")}`,
          ),
        ),
        serving && previous && button("Roll back", () => exclusively(rollBack)),
        !serving &&
          (comparison?.worse
            ? button("Promote anyway", overrule)
            : button("Promote", () => exclusively(() => promote(false)), {
                kind: comparison ? "primary" : "",
              })),
      ),
      comparison && intentChanges(comparison),
      comparison && comparisonTable(comparison),
    );
  }
}

/** The intents that a model adds, drops and renames, and what becomes of their messages. */
function intentChanges({ added, dropped, renamed }) {
  const answers = ({ other_model }) =>
    Object.entries(other_model)
      .map(([intent, rows]) => `${intent === "out_of_scope" ? "no intent" : intent} ${rows}`)
      .join(", ");
  const of = (move) => `${move.intent}. Of ${counted(move.messages, "example")},`;
  const lines = [
    ...added.map((move) => `Adds ${of(move)} the earlier model answered: ${answers(move)}.`),
    ...dropped.map((move) => `Drops ${of(move)} this model answers: ${answers(move)}.`),
    ...Object.entries(renamed).map(([old, name]) => `Answers ${name} in place of ${old}.`),
  ];
  return (
    lines.length > 0 &&
    h(
      "div.padded.stack.tight.intent-changes",
      lines.map((line) => h("p", line)),
    )
  );
}

function comparisonTable({ against, checks }) {
  if (!checks.length)
    return h("p.padded.warn.toned", "There were too few rows to hold any out, so it is untested.");
  const row = (check) => {
    const lost = Object.entries(check.lost).map(([intent, rows]) => `${intent} ${rows}`);
    return h(
      "tr",
      h(
        "td",
        HELD_OUT[check.rows],
        lost.length > 0 && h("p.soft.small", `Lost: ${lost.slice(0, 5).join(", ")}`),
      ),
      h("td.number", number(check.count)),
      h("td.number", percent(check.current, check.count)),
      h(
        "td.number",
        h(`strong.toned.${check.worse ? "bad" : "good"}`, percent(check.new, check.count)),
      ),
    );
  };
  const headings = [
    h("th.number", "Rows"),
    h("th.number", { title: against }, "Earlier model"),
    h("th.number", "This model"),
  ];
  return h("table", h("tr", h("th", "Right answers on held-out rows"), headings), checks.map(row));
}
