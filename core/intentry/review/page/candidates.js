// One run on screen: the ranked candidates, the chosen one, and the map.

class RunScreen {
  /**
   * `source` gives `heading()` and `detail(id)`. On the review page it also gives the controls,
   * `actions(candidate)` and `messageControls(message)`; the read-only report has none.
   */
  constructor(source) {
    this.source = source;
    this.overview = h("section.card.padded.stack");
    this.listHeading = h("header.row");
    this.list = h("ol.scroll", { role: "listbox", "aria-label": "Candidates", tabindex: 0 });
    this.panel = h("section.card.panel", { id: "detail" });
    this.side = h("aside.stack");
    const ranked = h("section.card.panel", this.listHeading, this.list);
    this.element = h(
      "div.run.stack",
      this.overview,
      h("div.columns", ranked, this.panel, this.side),
    );
  }

  get chosen() {
    return this.run.candidates.find((candidate) => candidate.id === this.chosenId);
  }

  async show(run, wantedId = this.chosenId) {
    this.run = run;
    const { candidates } = run;
    const decided = candidates.filter(({ verdict }) => verdict !== "open").length;
    fill(this.overview, overview(run, this.source.heading()));
    fill(
      this.listHeading,
      h("h3.grow", "Candidates"),
      h(
        "span.soft.small",
        decided ? `${decided} of ${candidates.length} decided` : candidates.length,
      ),
    );
    fill(
      this.list,
      candidates.map((candidate) => this.item(candidate)),
    );
    const wanted = candidates.find(({ id }) => id === wantedId);
    await this.choose(
      (wanted ?? candidates.find(({ verdict }) => verdict === "open") ?? candidates[0])?.id,
    );
  }

  async choose(id) {
    const { run } = this;
    this.chosenId = id;
    for (const item of this.list.children) {
      item.setAttribute("aria-selected", item.dataset.id === id);
      if (item.dataset.id === id) item.scrollIntoView({ block: "nearest" });
    }
    this.list.setAttribute("aria-activedescendant", `candidate-${id}`);
    this.drawSide();
    if (id === undefined) {
      fill(this.panel, h("p.empty", "This log has no group of messages that the model lacks."));
      return;
    }
    const detail = await this.source.detail(id);
    if (this.chosenId !== id || this.run !== run) return; // the reviewer has moved on
    const scrolled = this.detail?.id === id ? this.panel.querySelector(".scroll").scrollTop : 0;
    this.detail = detail;
    this.drawn = this.chosen;
    const listed = sum(detail.messages.map(({ count, dropped }) => (dropped ? 0 : count)));
    const unlisted = this.chosen.size - listed;
    const messages = h(
      "ul.scroll",
      detail.messages.map((message) => this.message(message)),
      unlisted > 0 && h("li.padded.soft", `And ${number(unlisted)} more like these, not listed.`),
    );
    fill(this.panel, this.summary(this.chosen, detail), messages);
    messages.scrollTop = scrolled;
  }

  step(by) {
    const { candidates } = this.run;
    const next = candidates[candidates.indexOf(this.chosen) + by];
    if (next) this.choose(next.id);
  }

  item(candidate) {
    const { id, name, verdict, size, example } = candidate;
    return h(
      `li.candidate.${verdict}`,
      { id: `candidate-${id}`, role: "option", "data-id": id, onclick: () => this.choose(id) },
      h(
        "div.row",
        h("strong.grow.clip", { title: name }, name),
        h("span.soft.number", number(size)),
      ),
      h(
        "div.row",
        h("span.grow.clip.soft.small", { dir: "auto" }, example),
        verdict !== "open" && h("span.tag", verdict),
      ),
    );
  }

  summary(candidate, detail) {
    const { evidence, verdict } = candidate;
    const facts = [
      counted(candidate.size, "message"),
      evidence?.conversations && counted(evidence.conversations, "conversation"),
      evidence?.thumbs_down && `${number(evidence.thumbs_down)} thumbs down`,
      evidence && `cohesion ${evidence.cohesion.toFixed(2)}`,
    ];
    const nearest = detail.nearest_intents.map(
      ({ intent, similarity }) => `${intent} ${similarity.toFixed(2)}`,
    );
    return h(
      "header.stack",
      h(
        "div.stack.tight",
        h(
          "div.row.wrap",
          h("h2", candidate.name),
          verdict !== "open" &&
            h(
              `span.tag.${verdict}`,
              verdict === "added" ? `added to ${candidate.target}` : verdict,
            ),
          evidence && h("span.tag.open", evidence.trend),
          evidence?.weak && h("span.tag.warn", "weak name"),
          evidence?.filler && h("span.tag", "small talk"),
        ),
        h("p.soft", facts.filter(Boolean).join(" · ")),
        nearest.length > 0 && h("p.soft", `Nearest intents: ${nearest.join(" · ")}`),
      ),
      effectOf(candidate),
      this.source.actions && h("div.row.wrap", this.source.actions(candidate)),
    );
  }

  message(message) {
    const [mark, drop] = (!message.dropped && this.source.messageControls?.(message)) || [];
    return h(
      `li.row.message.${message.dropped ? "dropped" : ""}`,
      { "data-id": message.id },
      mark,
      h("span.text.grow", { dir: "auto" }, message.text),
      message.intent && h("span.tag.warn.clip", `now ${message.intent}`),
      message.label && h("span.tag.clip", `already an example of ${message.label}`),
      message.count > 1 && h("span.soft.number", `×${number(message.count)}`),
      drop,
    );
  }

  drawSide() {
    const legend = [
      ["known", "known"],
      ["open", "candidate"],
      ["accepted", "accepted"],
    ].map(([tone, label]) => [h(`span.dot.${tone}`), h("span.soft.small", label)]);
    const map = clusterMap(this.run, this.chosenId, (id) => this.choose(id));
    fill(
      this.side,
      h(
        "section.card.panel",
        { style: { flex: "none" } },
        h("header.row", h("h3.grow", "Map"), legend),
        map,
      ),
      repeatedMessages(this.run),
    );
  }
}

/** What accepting would do, shown before anyone does. */
function effectOf({ effect }) {
  const takes = Object.entries(effect.takes).sort((a, b) => b[1] - a[1]);
  const taken = sum(Object.values(effect.takes));
  const sources = takes.slice(0, 3).map(([intent, rows]) => `${intent} ${number(rows)}`);
  if (takes.length > 3) sources.push(counted(takes.length - 3, "other"));
  return h(
    "div.effect",
    h(
      "div.notice.good",
      h("p", h("strong", number(effect.recovers)), "recovered if accepted"),
      h("p.small", "They get no intent today."),
    ),
    h(
      `div.notice.${taken ? "warn" : ""}`,
      h("p", h("strong", number(taken)), "taken from existing intents"),
      h("p.small", sources.join(", ") || "No intent loses a message."),
    ),
  );
}
