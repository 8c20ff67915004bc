// Setting a bot up: from an export, a log or both, to a served model.

import { DropZone } from "../files/choosing.js";
import { importFiles } from "../files/importing.js";
import { jobCards, uploadCards, useDiscoveryJobs } from "../files/jobs.js";
import { uploadLog, uploads } from "../files/uploads.js";
import { button, h, heading, linkButton, redraw, tag } from "../parts/dom.js";
import { counted, sum } from "../parts/format.js";
import { botName, botRoot, link } from "../session/address.js";
import { account } from "../session/api.js";
import { isActive, train } from "../session/bot.js";

let logs = []; // they wait for the export, through visits to other screens

function setLogs(files) {
  logs = files;
  redraw();
}

export function Start({ bot }) {
  const discoveries = useDiscoveryJobs().data?.jobs ?? [];
  const { jobs: trainings = [], live } = bot.models.data ?? {};
  const progress = [
    uploadCards(),
    jobCards(discoveries, "/discover/jobs"),
    jobCards(trainings, "/models/jobs"),
  ];
  if (live)
    return h(
      "div.narrow.stack",
      served(discoveries.find(({ state }) => state === "done")),
      progress,
    );

  const examples = sum(bot.intents.map((one) => one.examples));
  const isBuilding =
    [...discoveries, ...trainings].some(isActive) || [...uploads].some(({ error }) => !error);
  if (isBuilding) {
    const about = "Its first model is being trained. That goes on if you leave this screen.";
    return h("div.narrow.stack", heading(`Set up ${botName}`, about), progress);
  }
  // A log's job trains the first model, from the log and from the examples that there are.
  const build = () => {
    if (!logs.length) return train({ promote: true });
    logs.forEach((file) => uploadLog(file));
    setLogs([]);
  };
  const waiting = (file) =>
    h(
      "p.row",
      tag(file.name, "good"),
      button("Remove", () => setLogs(logs.filter((one) => one !== file)), { kind: "quiet" }),
    );
  return h(
    "div.narrow.stack",
    heading(
      `Set up ${botName}`,
      "Give it an export of your bot, a log of what people wrote, or both.",
    ),
    progress,
    h(
      "div.pair",
      h(
        DropZone,
        {
          name: "exports",
          title: "An export",
          about:
            "Your intents and their examples, from Rasa, Dialogflow, Watson, Lex, LUIS and others, or as a spreadsheet.",
          label: "Choose an export",
          take: importFiles,
        },
        examples > 0 &&
          tag(
            `${counted(examples, "example")} of ${counted(bot.intents.length, "intent")}`,
            "good",
          ),
      ),
      h(
        DropZone,
        {
          name: "logs",
          title: "A log",
          about:
            "Messages with no labels. Intentry groups them and proposes the intents that your bot lacks.",
          label: "Choose a log",
          take: (files) => setLogs([...logs, ...files]),
        },
        logs.map(waiting),
      ),
    ),
    h(
      "div.row.wrap",
      button("Build and serve a model", build, {
        kind: "primary",
        disabled: !(examples || logs.length),
      }),
      linkButton("Or write the intents yourself", link("intents"), "quiet"),
    ),
  );
}

function served(run) {
  const key = account.key ? " -H 'Authorization: Bearer CLIENT_KEY'" : "";
  return h(
    "section.card.padded.stack.served",
    h("h1", `The bot ${botName} is being served`),
    h("p", "Your chatbot can ask it for the intent of a message:"),
    h("pre", `curl ${location.origin}${botRoot(botName)}/detect${key} -d '{"text": "hello"}'`),
    h(
      "div.row.wrap",
      run && linkButton("Review what was found", link("discovery", run.id), "primary"),
      linkButton("Try it", link("try"), run ? "" : "primary"),
      linkButton("See its intents", link("intents")),
      linkButton("Capture its traffic", link("settings")),
    ),
  );
}
