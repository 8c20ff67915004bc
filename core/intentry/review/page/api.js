// Calls to the service. The key is kept for this tab only.

class Refusal extends Error {
  constructor(status, body) {
    super(body?.error?.message ?? `The service answered with status ${status}.`);
    this.status = status;
  }
}

const UNREACHABLE = "The service cannot be reached.";

function authorization(key = sessionStorage.getItem("key")) {
  return key ? { Authorization: `Bearer ${key}` } : {};
}

/** Paths are relative, so the page also works behind a proxy's prefix. */
async function request(method, path, body, key) {
  const headers = { ...authorization(key), ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(`.${path}`, { method, headers, body: JSON.stringify(body) }).catch(
    () => Promise.reject(new Error(UNREACHABLE)),
  );
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => null));
  return response;
}

const get = async (path) => (await request("GET", path)).json();
const post = async (path, body = {}) => (await request("POST", path, body)).json();

/** A plain link cannot carry the key. */
async function download(path, name) {
  const href = URL.createObjectURL(await (await request("GET", path)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** XMLHttpRequest, since fetch does not report an upload's progress. */
function uploadLog(file, column, onProgress) {
  return new Promise((resolve, reject) => {
    const query = new URLSearchParams({ name: file.name.slice(-200) });
    if (column) query.set("text_column", column);
    const call = new XMLHttpRequest();
    call.open("POST", `./discover/jobs?${query}`);
    for (const header of Object.entries(authorization())) call.setRequestHeader(...header);
    call.responseType = "json";
    call.upload.onprogress = (event) => onProgress(event.loaded, event.total);
    call.onerror = () => reject(new Error(UNREACHABLE));
    call.onload = () =>
      call.status === 202
        ? resolve(call.response)
        : reject(new Refusal(call.status, call.response));
    call.send(file);
  });
}
