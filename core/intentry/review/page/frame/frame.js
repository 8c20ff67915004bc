// What surrounds every screen: the bot, the way to the other screens, and the served model.

import { useLayoutEffect, useState } from "preact/hooks";
import { Intents } from "../catalogue/intents.js";
import { askChoice } from "../parts/dialogs.js";
import { blank, button, h, linkButton } from "../parts/dom.js";
import { brand, icon } from "../parts/icons.js";
import { showShortcuts, useKeys } from "../parts/keys.js";
import { Reviewing } from "../run/reviewing.js";
import { Discovery } from "../screens/discovery.js";
import { History } from "../screens/history.js";
import { Inbox } from "../screens/inbox.js";
import { Models } from "../screens/models.js";
import { Quality } from "../screens/quality.js";
import { Settings } from "../screens/settings.js";
import { Start } from "../screens/start.js";
import { Traffic } from "../screens/traffic.js";
import { TryIt } from "../screens/try_it.js";
import { address, botName, go, link, openBot, stay } from "../session/address.js";
import { account } from "../session/api.js";
import { useBot } from "../session/bot.js";
import { undoLast } from "../session/changes.js";
import { useData } from "../session/data.js";
import { loaded } from "../session/problems.js";
import { chooseBot } from "./bots.js";
import { Serving } from "./serving.js";

const Runs = (props) =>
  props.parts[0] ? h(Reviewing, { key: props.parts[0], ...props }) : h(Discovery, props);

const SCREENS = {
  start: ["Set up", Start],
  inbox: ["Inbox", Inbox],
  intents: ["Intents", Intents],
  try: ["Try it", TryIt],
  discovery: ["Discovery", Runs],
  traffic: ["Traffic", Traffic],
  quality: ["Quality", Quality],
  models: ["Models", Models],
  history: ["History", History],
  settings: ["Settings", Settings],
};

export function Frame() {
  const bots = useData("/bots", { every: (data) => (data ? 30 : 3) });
  const all = bots.data?.bots;
  const own = all?.find(({ name }) => name === botName);
  // A key that is limited to one bot leads there.
  const elsewhere = all?.length === 1 && !own && botName === "default" && all[0].name;
  useLayoutEffect(() => void (elsewhere && openBot(elsewhere, location.hash)), [elsewhere]);
  if (own) return h(BotFrame, { all, own });
  const missing = () =>
    h(
      "div.card",
      blank(
        `There is no bot ${botName}`,
        "It may have been deleted, or your key may be for another one.",
        button("Choose a bot", () => chooseBot(all), { kind: "primary" }),
      ),
    );
  return h("main", h("div.narrow.stack", brand(), loaded(bots, missing), signOut()));
}

/** The next reviewer in this tab gets neither the key nor the changes to undo. */
const signOut = () =>
  account.key &&
  button("Sign out", () => (sessionStorage.clear(), location.reload()), { kind: "quiet" });

function BotFrame({ all, own }) {
  const bot = { ...own, ...useBot() };
  const [menu, setMenu] = useState(false);
  const { screen, parts, query } = address();
  const [title, Screen] = Object.hasOwn(SCREENS, screen) ? SCREENS[screen] : [];
  const home = link(own.model ? "inbox" : "start");
  const offered = Object.entries(SCREENS).filter(
    ([name]) => name !== "start" || !own.model || screen === name,
  );

  useLayoutEffect(() => {
    if (!screen) stay(home);
    document.title = [title, botName, "Intentry"].filter(Boolean).join(" · ");
    const main = document.querySelector("main");
    (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [screen]);

  const goTo = () => {
    const choices = [
      ...offered.map(([name, [label]]) => ({ name: label, hash: link(name) })),
      ...bot.intents.map(({ id, name }) => ({ name, note: "intent", hash: link("intents", id) })),
    ];
    askChoice("Go to", { choices }, "Go", ({ hash }) => void setTimeout(go, 0, hash));
  };
  useKeys([
    [["."], "Go to a screen or an intent", goTo],
    [["b"], "Go to another bot", () => chooseBot(all)],
    [["u"], "Undo the last change that you made in this tab", undoLast],
  ]);

  const entry = ([name, [label]]) =>
    h(
      "a",
      { key: name, href: link(name), "aria-current": name === screen ? "page" : null },
      icon(name),
      label,
    );
  const lost = blank(
    "There is no such screen",
    "The address may be mistyped.",
    linkButton("Go to the start", home, "primary"),
  );
  return h(
    "div.frame",
    h(
      "aside.side",
      { is: { menu } },
      h(
        "div.identity",
        brand(),
        button(botName, () => chooseBot(all), { kind: "switcher", title: "Go to another bot (B)" }),
        button("Menu", () => setMenu(!menu), { kind: "menu-button", "aria-expanded": menu }),
      ),
      h("nav", { "aria-label": "Screens", onClick: () => setMenu(false) }, offered.map(entry)),
      h(Serving, { bot }),
      h(
        "footer.row.wrap",
        button("Keys", showShortcuts, { key: "?", kind: "quiet.optional" }),
        signOut(),
      ),
    ),
    h(
      "main",
      { tabIndex: -1 },
      Screen ? h(Screen, { bot, parts, query }) : screen && h("div.narrow.card", lost),
    ),
  );
}
