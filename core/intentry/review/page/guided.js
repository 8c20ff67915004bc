// The paper's cluster merger: which of these five belong with this one?

async function guidedMerge(reviewing) {
  if (isOccupied()) return;
  const body = h("div.stack");
  const dialog = openDialog("Which of these belong with this one?", body, "wide");
  const marks = () => [...body.querySelectorAll("input")];
  const sketch = ({ name, examples }, tag) =>
    h(
      "span.grow",
      h("span.row", h("strong.clip", name), tag),
      examples.map((text) => h("div.soft.clip", { dir: "auto", title: text }, text)),
    );

  function option({ options, messages }, place) {
    const cluster = options[place];
    // A candidate can join one intent only, and a part of one can go to one place.
    const excludes = (other) => messages || (cluster.is_intent && other.is_intent);
    const onchange = () =>
      marks().forEach((mark, other) => {
        if (other !== place && excludes(options[other])) mark.checked = false;
      });
    return h(
      "label.choice",
      h("input", { type: "checkbox", value: cluster.id, onchange }),
      sketch(
        cluster,
        cluster.is_intent ? h("span.tag", "intent") : h("span.tag.open", "candidate"),
      ),
      h("kbd", place + 1),
    );
  }

  async function answer({ candidate, options, messages }, revision) {
    const chosen = marks()
      .filter((mark) => mark.checked)
      .map((mark) => mark.value);
    const shown = options.map(({ id }) => id);
    let outcome;
    try {
      await reviewing.decide(
        { action: "answer", candidate: candidate.id, messages, shown, chosen },
        candidate.id,
        revision,
      );
      outcome = h("span.grow.clip.soft", $("#toast").textContent);
    } catch (error) {
      outcome = h("span.grow.bad.toned", { role: "alert" }, error.message);
    }
    fill($("#toast"));
    await next(outcome);
  }

  async function next(outcome = h("span.grow.soft", "Mark none if none belongs.")) {
    const { question, revision } = await get(`${reviewing.path}/question`).catch((error) => {
      dialog.close();
      throw error;
    });
    const close = button("Done", () => dialog.close(), { key: "Esc" });
    if (!question) {
      fill(body, h("p.empty", "There is nothing more to ask."), h("div.row", outcome, close));
      return close.focus();
    }
    const part = question.messages && `only ${question.messages.length} of its messages`;
    const send = () => exclusively(() => answer(question, revision));
    const confirm = button("Next", send, { key: "Enter", kind: "primary" });
    fill(
      body,
      h("div.notice.open.row", sketch(question.candidate, part && h("span.tag.open", part))),
      h(
        "div.stack.tight",
        question.options.map((_, place) => option(question, place)),
      ),
      h("div.row", outcome, close, confirm),
    );
    if (part) marks()[0].checked = true; // where it is now, so that Enter leaves it there
    confirm.focus();
  }

  dialog.addEventListener("keydown", (event) => {
    if (/^[1-9]$/.test(event.key)) marks()[event.key - 1]?.click();
    if (event.key === "Enter" && event.target.matches("input"))
      body.querySelector(".primary").click();
  });
  await exclusively(next);
}
