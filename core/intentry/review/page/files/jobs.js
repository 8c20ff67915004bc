// Cards for uploads and jobs. One that failed or was cancelled stays until it is dismissed.

import { button, form, h, redraw } from "../parts/dom.js";
import { number, percent, when } from "../parts/format.js";
import { exclusively } from "../parts/guard.js";
import { plainly } from "../parts/wording.js";
import { call } from "../session/api.js";
import { isActive } from "../session/bot.js";
import { reloadAll, useData } from "../session/data.js";
import { fileButton, readingFields, readingOptions } from "./choosing.js";
import { sent, uploadLog, uploads } from "./uploads.js";

const MOST_DISMISSED = 500;
const dismissed = () => JSON.parse(localStorage.getItem("dismissed") ?? "[]");

function dismiss(id) {
  localStorage.setItem("dismissed", JSON.stringify([...dismissed(), id].slice(-MOST_DISMISSED)));
  redraw();
}

export const needsAttention = ({ id, state }) =>
  ["failed", "cancelled"].includes(state) && !dismissed().includes(id);

export const useDiscoveryJobs = () =>
  useData("/discover/jobs", { every: (data) => (data?.jobs.some(isActive) ? 0.5 : 4) });

export function progressInWords({ stage, done, total }) {
  return done ? `${stage} ${total ? percent(done, total) : number(done)}` : stage;
}

function progressCard(key, name, progress, cancel) {
  const share = progress.done && progress.total ? percent(progress.done, progress.total) : "";
  return h(
    "div.card.padded.stack.tight.job",
    { key },
    h(
      "div.row.wrap",
      h("strong.grow.clip", name),
      h("span.soft", progressInWords(progress)),
      button("Cancel", cancel, { kind: "quiet" }),
    ),
    h(
      "div.bar.meter",
      { is: { unknown: !share }, role: "progressbar", "aria-valuetext": progressInWords(progress) },
      h("span", { style: { width: share } }),
    ),
  );
}

/** `message` is missing if it was cancelled. */
function endedCard({ key, name, time, message, remove }, ...fix) {
  return h(
    "div.card.padded.stack.ended",
    { key, is: { bad: message } },
    h(
      "div.row",
      h("strong.text.grow", `${name} ${message ? "failed" : "was cancelled"}`),
      time && h("span.soft.small.optional", when(time)),
      button("Dismiss", remove, { kind: "quiet" }),
    ),
    message && h("p.toned", { role: "alert" }, plainly(message)),
    ...fix,
  );
}

/** After a reload the file is no longer at hand, and has to be chosen again. */
function sendAgain(key, { file, options = {} } = {}, problem, remove) {
  const send = (values, chosen) => {
    uploadLog(chosen, { ...options, ...readingOptions(values, problem) });
    remove();
  };
  const withChosen = ([chosen]) => {
    const { form } = document.getElementsByName(key)[0];
    if (form.reportValidity()) exclusively(() => send(new FormData(form), chosen));
  };
  return form(
    "form.stack",
    (values) => file && send(values, file),
    readingFields(problem, { options }),
    h(
      "p",
      file
        ? h("button.primary", "Send it again")
        : fileButton("Choose the file again", withChosen, { name: key, multiple: false }),
    ),
  );
}

export function uploadCards() {
  return [...uploads].map((upload, place) => {
    const { file, done, error, stopper } = upload;
    const remove = () => (uploads.delete(upload), redraw());
    if (!error && !stopper.signal.aborted) {
      const cancel = () => (stopper.abort(), redraw());
      return progressCard(
        upload,
        file.name,
        { stage: "Uploading", done, total: file.size },
        cancel,
      );
    }
    const message = !stopper.signal.aborted && error.message;
    return endedCard(
      { key: upload, name: file.name, message, remove },
      sendAgain(`upload-${place}`, upload, error, remove),
    );
  });
}

/** `path` is where the jobs were listed. */
export function jobCards(jobs, path) {
  const card = (job) => {
    const { id, name } = job;
    const cancel = () => call("DELETE", `${path}/${id}`).then(() => reloadAll());
    if (isActive(job)) return progressCard(id, name, job.progress, cancel);
    const remove = () => dismiss(id);
    const isLog = path === "/discover/jobs" && (sent.has(id) || job.problem);
    return endedCard(
      { key: id, name, time: job.ended, message: job.state === "failed" && job.error, remove },
      isLog && sendAgain(id, sent.get(id), job.problem ?? undefined, remove),
    );
  };
  return [...jobs.filter(isActive), ...jobs.filter(needsAttention)].map(card);
}
