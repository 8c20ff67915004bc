// Going to another bot, and making one.

import { askChoice, askText } from "../parts/dialogs.js";
import { botName, openBot } from "../session/address.js";
import { post } from "../session/api.js";

async function createBot(bots, name) {
  if (bots.some((one) => one.name === name)) throw new Error(`There is already a bot ${name}.`);
  await post("/bots", { name });
  openBot(name);
}

export function chooseBot(bots) {
  const note = ({ name, model }) => (name === botName ? "this one" : model ? "" : "no model yet");
  const choices = bots.map((one) => ({
    name: one.name,
    note: note(one),
    open: () => openBot(one.name),
  }));
  const askName = () => askText("New bot", { most: 63 }, "Create", (name) => createBot(bots, name));
  const mayCreate = bots.some(({ name }) => name === "default"); // a key for one bot may not
  if (mayCreate) choices.push({ name: "New bot…", open: askName });
  const other =
    mayCreate && ((name) => ({ name, note: "new bot", open: () => createBot(bots, name) }));
  askChoice(
    "Bots",
    { choices, other, hint: mayCreate ? "Search, or name a new bot" : "Search" },
    "Open",
    ({ open }) => open(),
  );
}
