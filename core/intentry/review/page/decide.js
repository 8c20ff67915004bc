// Reviewing a run: the controls on its screen, and the decisions that they send.

class Reviewing {
  constructor(summary) {
    this.summary = summary;
    this.path = `/runs/${summary.id}`;
    this.screen = new RunScreen(this);
    this.element = this.screen.element;
    this.made = []; // this tab's decisions that stand, the latest last
    this.refreshSeconds = 10;
    const onChosen = (act) => (event) => event.repeat || this.onChosen(act);
    this.shortcuts = [
      [["j", "ArrowDown"], "Next candidate or example", () => this.move(1)],
      [["k", "ArrowUp"], "Previous candidate or example", () => this.move(-1)],
      [["a"], "Accept as a new intent", onChosen(this.accept)],
      [["r"], "Rename", onChosen(this.rename)],
      [["m"], "Add to an intent, or merge into a candidate", onChosen(this.join)],
      [["s"], "Split off the marked examples, or cut in two", onChosen(this.split)],
      [["x"], "Reject", onChosen(this.reject)],
      [
        ["e", "ArrowRight"],
        "Go to the examples, where Space marks one",
        () => this.marks()[0]?.focus(),
      ],
      [["d"], "Drop the marked examples, or the current one", onChosen(this.drop)],
      [["Escape", "ArrowLeft"], "Back to the candidates", () => this.screen.list.focus()],
      [["u"], "Undo your last decision", (event) => event.repeat || this.undoLast()],
      [["g"], "Guided merge", () => guidedMerge(this)],
    ];
  }

  async refresh() {
    const { run } = this.screen;
    const latest = await get(this.path);
    // In mid-decision the reviewer would miss the change, and would then overwrite it.
    const deciding = isOccupied() || this.marked().length > 0;
    if (run && (deciding || latest.revision <= this.screen.run.revision)) return;
    if (run) toast("Someone else has made changes. They are shown now.");
    await this.screen.show(latest);
  }

  heading() {
    const save = (name) => () => download(`${this.path}/${name}`, name);
    return {
      title: this.summary.name,
      subtitle: when(this.summary.created),
      tools: [
        button("Report", save("report.html"), { kind: "quiet" }),
        button("Assignments", save("assignments.csv"), { kind: "quiet" }),
        button("History", () => this.showHistory(), { kind: "quiet" }),
        button("Guided merge", () => guidedMerge(this), { key: "G" }),
        h("a.button", { href: "#/models" }, "Export or retrain"),
      ],
    };
  }

  detail(id) {
    return get(`${this.path}/candidates/${encodeURIComponent(id)}`);
  }

  actions({ verdict, undo, change, new_examples }) {
    const action = (label, act, options) => button(label, () => this.onChosen(act), options);
    return [
      action(new_examples ? `Add ${counted(new_examples, "new example")}` : "Accept", this.accept, {
        key: "A",
        kind: "primary",
        disabled: verdict === "accepted" && !new_examples,
      }),
      action("Rename", this.rename, { key: "R" }),
      action("Add to…", this.join, { key: "M" }),
      action("Split", this.split, { key: "S" }),
      action("Reject", this.reject, { key: "X", disabled: verdict === "rejected" }),
      change &&
        button("Undo", () => exclusively(() => (undo ? this.undo(undo) : this.undoChange(change))), {
          kind: "quiet",
        }),
    ];
  }

  messageControls({ id, text }) {
    const drop = button("Drop", () => this.onChosen((candidate) => this.drop(candidate, [id])), {
      kind: "quiet",
    });
    drop.tabIndex = -1; // the keyboard has D
    return [h("input", { type: "checkbox", value: id, "aria-label": `Mark: ${text}` }), drop];
  }

  /** Nothing is decided about a candidate whose preview is not on the screen yet. */
  onChosen(act) {
    const { chosen, drawn } = this.screen;
    if (chosen && chosen === drawn) exclusively(() => act.call(this, chosen));
  }

  /** An earlier decision covers only the messages that were seen then. */
  accept({ id, verdict, target, new_examples }) {
    if (verdict === "accepted" && !new_examples) return;
    const decision = target && new_examples ? { action: "add", intent: target } : { action: "accept" };
    return this.decide({ ...decision, candidate: id }, this.nextOpen());
  }

  reject({ id, verdict }) {
    return (
      verdict !== "rejected" && this.decide({ action: "reject", candidate: id }, this.nextOpen())
    );
  }

  rename({ id, name, evidence }) {
    const others = (evidence?.alternatives ?? []).filter((other) => other !== name);
    askName(`Rename ${name}`, name, others, (name) =>
      this.decide({ action: "rename", candidate: id, name }),
    );
  }

  join({ id, name }) {
    const { run, detail } = this.screen;
    const nearest = detail.nearest_intents.map(({ intent }) => intent);
    const accepted = run.candidates
      .filter(({ verdict }) => verdict === "accepted")
      .map((one) => one.name);
    const intent = (note) => (name) => ({
      name,
      note,
      decision: { action: "add", candidate: id, intent: name },
    });
    const candidate = (other) => ({
      name: other.name,
      note: other.verdict === "open" ? "candidate" : "accepted",
      decision: { action: "merge", candidate: other.id, others: [id] },
    });
    const choices = [
      ...nearest.map(intent("nearest intent")),
      ...run.candidates
        .filter((other) => other.id !== id && ["open", "accepted"].includes(other.verdict))
        .map(candidate),
      ...run.intent_names
        .filter((known) => !nearest.includes(known) && !accepted.includes(known))
        .map(intent("intent")),
    ];
    askChoice(`Add ${name} to…`, choices, "Add", ({ decision }) =>
      this.decide(decision, decision.action === "add" ? this.nextOpen() : decision.candidate),
    );
  }

  split({ id }) {
    const marked = this.marked();
    return this.decide({ action: "split", candidate: id, messages: marked.length ? marked : null });
  }

  async drop({ id }, messages = this.marked()) {
    const place = this.marks().indexOf(document.activeElement);
    if (!messages.length && place >= 0) messages = [Number(document.activeElement.value)];
    if (!messages.length) return toast("Press E to go to the examples, then D to drop one.");
    await this.decide({ action: "drop", candidate: id, messages });
    if (place >= 0) (this.marks()[place] ?? this.marks().at(-1)).focus();
  }

  undoLast() {
    const last = this.made.at(-1)?.number ?? this.screen.chosen?.undo;
    return last ? exclusively(() => this.undo(last)) : toast("There is nothing to undo.");
  }

  undo(number) {
    const made = this.made.find((one) => one.number === number);
    this.made = this.made.filter((one) => one !== made);
    return this.decide({ action: "undo", decision: number }, made?.chosenId);
  }

  /** Takes back a change that was made in another run, or outside any. */
  async undoChange(id) {
    const reviewer = sessionStorage.getItem("reviewer") || null;
    const { change } = await post(`/changes/${id}/undo`, { reviewer });
    await this.screen.show(await get(this.path));
    toast(change.summary);
  }

  /** Sends a decision, and then shows the candidate `nextId`, or stays on this one. */
  async decide(decision, nextId, revision = this.screen.run.revision) {
    const reviewer = sessionStorage.getItem("reviewer") || null;
    const { chosenId } = this.screen;
    let reply;
    try {
      reply = await post(`${this.path}/decisions`, { revision, decision, reviewer });
    } catch (error) {
      if (error.status === 409) await this.screen.show(await get(this.path));
      throw error;
    }
    if (decision.action !== "undo") this.made.push({ number: reply.number, chosenId });
    await this.screen.show(reply.run, nextId);
    toast(reply.summary);
  }

  async showHistory() {
    const { decisions } = await get(`${this.path}/decisions`);
    const undo = (number) => {
      dialog.close();
      exclusively(() => this.undo(number));
    };
    const rows = decisions
      .toReversed()
      .map((made) =>
        h(
          "li.row.message",
          h("span.text.grow", made.summary),
          made.can_undo && button("Undo", () => undo(made.number), { kind: "quiet" }),
          h("span.soft.small", [made.reviewer, when(made.time)].filter(Boolean).join(", ")),
        ),
      );
    const dialog = openDialog(
      "Decisions in this run",
      [
        rows.length ? h("ol", rows) : h("p.soft", "Nothing has been decided yet."),
        h(
          "div.row",
          h("span.grow"),
          button("Close", () => dialog.close()),
        ),
      ],
      "wide",
    );
  }

  nextOpen() {
    const { run, chosen } = this.screen;
    const place = run.candidates.indexOf(chosen);
    const others = [...run.candidates.slice(place + 1), ...run.candidates.slice(0, place)];
    return others.find(({ verdict }) => verdict === "open")?.id;
  }

  move(by) {
    const place = this.marks().indexOf(document.activeElement);
    if (place < 0) this.screen.step(by);
    else this.marks()[place + by]?.focus();
  }

  marks() {
    return [...this.screen.panel.querySelectorAll("input[type=checkbox]")];
  }

  marked() {
    return this.marks()
      .filter((mark) => mark.checked)
      .map((mark) => Number(mark.value));
  }
}

const isOccupied = () => $("dialog[open]") || document.body.ariaBusy === "true";
