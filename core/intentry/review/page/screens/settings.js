// Settings: capture, retention, masking and training, and what is done for good.

import { useState } from "preact/hooks";
import { ask } from "../parts/dialogs.js";
import { button, field, form, h, heading, select } from "../parts/dom.js";
import { toast } from "../parts/toast.js";
import { plainly } from "../parts/wording.js";
import { botName, openBot } from "../session/address.js";
import { account, call } from "../session/api.js";
import { reloadAll } from "../session/data.js";
import { askToErase } from "./traffic.js";

const NAMERS = [
  ["", "As the served model"],
  ["default", "Default"],
  ["small", "FlanT5 small"],
  ["base", "FlanT5 base"],
  ["none", "None"],
];

// Each control draws a setting's value, and reads it back from the form's text.
const toggle = (label) => ({
  draw: (name, value) =>
    h(
      "label.row.toggle",
      h("input", { type: "checkbox", name, defaultChecked: Boolean(value) }),
      h("strong", label),
    ),
  read: (text) => text !== null,
});
const amount = (label, hint, { scale = 1, ...limits }) => ({
  draw: (name, value) => {
    const defaultValue = value === null ? "" : Number((value * scale).toPrecision(12));
    return field(
      label,
      h("input", { type: "number", step: "any", name, defaultValue, ...limits }),
      hint,
    );
  },
  read: (text) => (text ? Number(text) / scale : null),
});
const text = (draw) => ({ draw, read: (typed) => typed.trim() || null });
const patterns = {
  draw: (name, value) =>
    field(
      "Patterns of your own",
      h("textarea", {
        name,
        rows: 3,
        spellcheck: false,
        placeholder: "policy=POL-[0-9]+",
        defaultValue: Object.entries(value ?? {})
          .map((pair) => pair.join("="))
          .join("\n"),
      }),
      "A name, an equals sign and a regular expression on each line. They apply to messages from now on.",
    ),
  read(typed) {
    const pairs = typed
      .split("\n")
      .filter((line) => line.trim())
      .map((line) => {
        const [, name, pattern] = line.match(/^([^=]+)=(.*)$/) ?? [];
        if (!name) throw new Error(`“${line}” has no name. Write it as name=pattern.`);
        return [name.trim(), pattern];
      });
    return pairs.length ? Object.fromEntries(pairs) : null;
  },
};

const SECTIONS = [
  [
    "Capture",
    "Keeps the messages that your bot is asked, masked, with their answers. They feed the inbox, Traffic and Quality.",
    {
      capture: toggle("Capture this bot's traffic"),
      capture_rate: amount("Share to keep, in %", "Empty keeps them all.", {
        scale: 100,
        min: 0.001,
        max: 100,
      }),
      capture_days: amount("Days to keep them", "Empty keeps them as long as runs.", {
        min: 0.01,
      }),
      discover_every_days: amount("Days between discoveries", "Empty leaves it to you.", {
        min: 0.01,
      }),
    },
  ],
  [
    "Privacy",
    "E-mail addresses, phone, card and account numbers, and announced secrets are always masked.",
    {
      mask_patterns: patterns,
      retention_days: amount(
        "Days to keep runs and unused models",
        "Empty leaves it to the server.",
        { min: 0.01 },
      ),
    },
  ],
  [
    "Training",
    "These apply from the next full training. An empty one stays as the served model has it.",
    {
      encoder: text((name, value) =>
        field(
          "Encoder",
          h("input", { type: "text", name, defaultValue: value, placeholder: "owner/model" }),
          "A sentence-transformers model.",
        ),
      ),
      namer: text((name, value) =>
        field(
          "Naming model",
          select(NAMERS, { name, initial: value ?? "" }),
          "It names new candidates.",
        ),
      ),
      reject_share: amount("Share to reject, in %", "Of in-scope messages. More is more careful.", {
        scale: 100,
        min: 0,
        max: 99,
      }),
    },
  ],
];

export function Settings({ bot }) {
  const saveName = (values) => {
    account.reviewer = values.get("reviewer");
    toast("Saved your name in this browser");
  };
  return h(
    "div.narrow.stack",
    heading("Settings", `For the bot ${botName}.`),
    SECTIONS.map(([title, about, controls]) =>
      h(Section, { title, about, controls, settings: bot.settings }),
    ),
    form(
      "form.card.padded.stack",
      saveName,
      h("h2", "You"),
      h(
        "div.fields",
        field(
          "Your name",
          h("input", {
            type: "text",
            name: "reviewer",
            maxLength: 100,
            defaultValue: account.reviewer,
          }),
          "History shows it beside your changes.",
        ),
      ),
      h("p", h("button", "Save")),
    ),
    h(
      "section.card.padded.stack",
      h("h2", "Erasing"),
      h("p.soft", "These cannot be undone."),
      h(
        "div.row.wrap",
        button("Erase a conversation or a text…", askToErase),
        botName !== "default" && !bot.given && button("Delete this bot…", askToDeleteBot),
      ),
    ),
  );
}

/** Only what was edited is sent, so that another tab's change to the rest stands. */
function Section({ title, about, controls, settings }) {
  const [edited, setEdited] = useState([]);
  const [problem, setProblem] = useState();
  const save = async (values) => {
    try {
      const changed = Object.fromEntries(
        edited.map((name) => [name, controls[name].read(values.get(name))]),
      );
      await call("PATCH", `/bots/${botName}`, { settings: changed });
    } catch (error) {
      return setProblem(plainly(error.message));
    }
    await reloadAll();
    setEdited([]);
    setProblem();
    toast(`Saved the ${title.toLowerCase()} settings`);
  };
  const onInput = ({ target }) => setEdited([...new Set([...edited, target.name])]);
  return form(
    "form.card.padded.stack",
    save,
    h("div.stack.tight", h("h2", title), h("p.soft", about)),
    h(
      "div.fields",
      { onInput, onChange: onInput },
      Object.entries(controls).map(([name, { draw }]) => draw(name, settings[name] ?? null)),
    ),
    problem && h("p.notice.bad", { role: "alert" }, problem),
    h("p", h("button.primary", { disabled: !edited.length }, "Save")),
  );
}

function askToDeleteBot() {
  const body = [
    h(
      "p",
      "Its catalogue, traffic, runs and models are deleted for good, and your chatbot gets no more answers from it.",
    ),
    field(
      `Type ${botName} to confirm`,
      h("input", { type: "text", name: "name", autofocus: true, autocomplete: "off" }),
    ),
  ];
  const submit = async (values) => {
    if (values.get("name").trim() !== botName) throw new Error("That is not this bot's name.");
    await call("DELETE", `/bots/${botName}`);
    openBot("default");
  };
  ask(`Delete ${botName}?`, body, "Delete", submit, { risky: true });
}
