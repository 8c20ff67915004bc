// What a reviewer can do to a candidate. Each decision carries the revision at which it was begun.

import { ask, askChoice, askText } from "../parts/dialogs.js";
import { counted } from "../parts/format.js";
import { toast } from "../parts/toast.js";
import { verdictInWords } from "./layout.js";

/** `send(decision, nextId)` makes one, and then shows that candidate, or stays on this one. */
export function decisionsOn(candidate, { run, detail, intents, marks, send }) {
  const { id, name, verdict, target, evidence } = candidate;
  const ids = (messages) => messages.map((message) => message.id);
  const decide = (action, fields, nextId) => send({ action, candidate: id, ...fields }, nextId);
  const place = run.candidates.indexOf(candidate);
  const others = [...run.candidates.slice(place + 1), ...run.candidates.slice(0, place)];
  const nextOpen = others.find((one) => one.verdict === "open")?.id;
  const marked = marks.marked.filter(({ dropped }) => !dropped);
  const isPart =
    marked.length > 0 && marked.length < detail.messages.filter(({ dropped }) => !dropped).length;

  /** A verdict may have come a moment ago, so no single key replaces one. */
  function overruling(verb, act) {
    if (verdict === "open") return act();
    ask(`${verb} ${name}?`, `It is already ${verdictInWords(candidate)}.`, verb, act, {
      risky: true,
    });
  }

  /** An earlier decision covers only the messages that were seen then. */
  function accept() {
    if (candidate.new_examples)
      return decide(target ? "add" : "accept", target && { intent: target }, nextOpen);
    if (verdict !== "accepted") return overruling("Accept", () => decide("accept", {}, nextOpen));
  }

  function join() {
    const nearest = detail.nearest_intents.map(({ intent }) => intent);
    const rank = (one) => (nearest.includes(one.name) ? nearest.indexOf(one.name) : nearest.length);
    const known = intents
      .filter((one) => one.id !== id && one.name !== target)
      .map((one) => ({
        ...one,
        isIntent: true,
        note: nearest.includes(one.name) ? "nearest intent" : "intent",
      }))
      .sort((a, b) => rank(a) - rank(b));
    const open = others
      .filter((one) => one.verdict === "open")
      .map((one) => ({ ...one, note: "candidate" }));
    const near = known.filter((one) => nearest.includes(one.name));
    const choices = [
      ...near,
      ...(isPart || verdict === "open" ? open : []),
      ...known.slice(near.length),
    ];
    const what = isPart ? counted(marked.length, "marked message") : name;
    const about = !isPart && verdict !== "open" && `It is already ${verdictInWords(candidate)}.`;
    askChoice(`Add ${what} to…`, { choices, about }, "Add", (to) => {
      if (isPart) return decide("move", { messages: ids(marked), to: to.id }).then(marks.clear);
      if (to.isIntent) return decide("add", { intent: to.name }, nextOpen);
      return send({ action: "merge", candidate: to.id, others: [id] }, to.id);
    });
  }

  /** Dropped messages are restored, if there are no others among them. */
  async function drop(messages = marks.targets()) {
    const kept = messages.filter(({ dropped }) => !dropped);
    if (!messages.length) return toast("Press E to go to the messages, and then D to drop one.");
    await decide(kept.length ? "drop" : "restore", {
      messages: ids(kept.length ? kept : messages),
    });
    if (messages.some((one) => marks.marked.includes(one))) marks.clear();
  }

  const suggestions = evidence?.alternatives.filter((other) => other !== name);
  return {
    accept,
    join,
    drop,
    reject: () =>
      verdict !== "rejected" && overruling("Reject", () => decide("reject", {}, nextOpen)),
    rename: () =>
      askText(`Rename ${name}`, { value: name, suggestions }, "Rename", (name) =>
        decide("rename", { name }),
      ),
    split: () =>
      decide("split", { messages: marked.length ? ids(marked) : null }).then(marks.clear),
  };
}
