// Logs on their way to the service, one after another, and the jobs that they become.

import { redraw } from "../parts/dom.js";
import { withQuery } from "../session/address.js";
import { sendFile } from "../session/api.js";
import { reloadAll } from "../session/data.js";

/** Those that are being sent, and those that were not, until they are dismissed. */
export const uploads = new Set();
/** By job id. The service deletes a file that it cannot read, so it is sent again from here. */
export const sent = new Map();
let queue = Promise.resolve();

export function uploadLog(file, options = {}) {
  const upload = { file, options, done: 0, stopper: new AbortController() };
  const onProgress = (done) => {
    upload.done = done;
    redraw();
  };
  const send = async () => {
    const path = withQuery("/discover/jobs", { name: file.name.slice(-200), ...options });
    try {
      const job = await sendFile(path, file, { onProgress, signal: upload.stopper.signal });
      sent.set(job.id, upload);
      await reloadAll();
      uploads.delete(upload);
    } catch (error) {
      upload.error = error;
    }
    redraw();
  };
  uploads.add(upload);
  queue = queue.then(send);
  redraw();
}

addEventListener("beforeunload", (event) => {
  if ([...uploads].some(({ error }) => !error)) event.preventDefault();
});
