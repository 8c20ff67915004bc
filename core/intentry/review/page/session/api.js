// Calls to the service. The key is kept for this tab only.

import { redraw } from "../parts/dom.js";
import { botName, botRoot, serverRoot } from "./address.js";

export class Refusal extends Error {
  constructor(status, body) {
    super(body?.error?.message ?? `The service answered with status ${status}.`);
    Object.assign(this, { status, code: body?.error?.code, choices: body?.error?.choices });
  }
}

const unreachable = () =>
  new Refusal(0, { error: { code: "unreachable", message: "The service cannot be reached." } });

export const account = {
  locked: false, // the service wants a key
  get key() {
    return sessionStorage.getItem("key");
  },
  get reviewer() {
    return localStorage.getItem("reviewer") || null;
  },
  set reviewer(name) {
    localStorage.setItem("reviewer", name.trim());
  },
  signIn(key) {
    sessionStorage.setItem("key", key);
    this.locked = false;
    redraw();
  },
  lock() {
    sessionStorage.removeItem("key");
    this.locked = true;
    redraw();
  },
};

/** A path is this bot's, unless it is about bots. */
const url = (path) => (/^\/bots\b/.test(path) ? serverRoot : botRoot(botName)) + path;
const authorization = (key) => (key ? { Authorization: `Bearer ${key}` } : {});

function refusal(status, body) {
  if (status === 401) account.lock();
  return new Refusal(status, body);
}

async function request(method, path, body, key = account.key) {
  const headers = { ...authorization(key), ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(url(path), { method, headers, body: JSON.stringify(body) }).catch(
    () => Promise.reject(unreachable()),
  );
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

export async function call(method, path, body, key) {
  const response = await request(method, path, body, key);
  return response.status === 204 ? null : response.json();
}

export const get = (path) => call("GET", path);
export const post = (path, body = {}) => call("POST", path, body);

/** A plain link cannot carry the key. */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await request("GET", path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** XMLHttpRequest, since fetch does not report an upload's progress. */
export function sendFile(path, file, { onProgress, signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const sending = new XMLHttpRequest();
    sending.open("POST", url(path));
    for (const header of Object.entries(authorization(account.key))) {
      sending.setRequestHeader(...header);
    }
    sending.responseType = "json";
    sending.upload.onprogress = (event) => onProgress?.(event.loaded);
    sending.onabort = () => reject(signal.reason);
    sending.onerror = () => {
      const message = "It was not sent whole. The service may be down, or the file too large.";
      reject(new Refusal(0, { error: { message } }));
    };
    sending.onload = () =>
      sending.status < 300
        ? resolve(sending.response)
        : reject(refusal(sending.status, sending.response));
    signal?.addEventListener("abort", () => sending.abort());
    sending.send(file);
  });
}
