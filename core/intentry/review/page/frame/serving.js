// On every screen: whether /detect answers with all that the catalogue has.

import { needsAttention, progressInWords } from "../files/jobs.js";
import { button, h } from "../parts/dom.js";
import { counted, dotted } from "../parts/format.js";
import { useKeys } from "../parts/keys.js";
import { link } from "../session/address.js";
import {
  canUpdate,
  heldBack,
  isActive,
  nextModel,
  quickUpdate,
  unservedIntents,
} from "../session/bot.js";

const inShort = (names) => (names.length > 1 ? counted(names.length, "intent") : names[0]);

/** Its tone, its words, and what may follow them. */
function state(bot) {
  const { data, error } = bot.models;
  if (error)
    return [
      "bad",
      error.status ? "The service has a fault" : "The service cannot be reached",
      "Trying again…",
    ];
  if (!data) return ["", "Connecting…"];
  const models = (label) => h("a", { href: link("models") }, label);
  const job = data.jobs.findLast(isActive);
  if (job)
    return [
      "open.working",
      job.quick ? "Updating the model" : "Training a model",
      models(progressInWords(job.progress)),
    ];
  if (!data.current)
    return ["", "No model yet", h("a", { href: link("start") }, "Set this bot up")];
  if (data.live !== data.current) return ["open.working", "Loading the model"];
  if (data.refused) return ["bad", "An earlier model is served", models("See why")];
  if (heldBack(bot)) return ["bad", "The new model was held back", models("See why")];
  if (data.jobs[0]?.state === "failed" && needsAttention(data.jobs[0])) {
    return ["bad", "The last update failed", models("See why")];
  }
  const isReady = nextModel(bot)?.quick === false;
  if (isReady) return ["open", "A new model is ready", models("Compare and promote it")];
  const advice = data.full_training && models("A full training would pay");
  if (!data.pending) return ["good", "The model is up to date", advice];
  const { coming, going } = unservedIntents(bot);
  const moves = dotted(
    coming.length && `Adds ${inShort(coming)}`,
    going.length && `Drops ${inShort(going)}`,
  );
  return [
    "warn",
    `${counted(data.pending, "change")} not served`,
    [moves && h("span", moves), advice],
  ];
}

export function Serving({ bot }) {
  const [tone, title, more] = state(bot);
  useKeys([
    [
      ["p"],
      "Update the model with all changes, and serve it",
      () => canUpdate(bot) && quickUpdate(),
    ],
  ]);
  return h(
    `section.serving.${tone}`,
    { "aria-label": "Served model" },
    h(
      "div.grow",
      h("p.row", h("span.dot"), h("strong", title)),
      more && h("p.soft.small.more", more),
    ),
    canUpdate(bot) && button("Update model", quickUpdate, { key: "P", kind: "primary" }),
  );
}
