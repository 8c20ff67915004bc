// Building elements. Text only ever becomes a text node, so a user's message cannot be markup.

const $ = (selector) => document.querySelector(selector);

/** h("li.row.soft", {onclick}, child, …). False, null and undefined are left out. */
function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".").filter(Boolean);
  const element = ["svg", "circle", "path", "text", "title"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (isShown(value)) element.setAttribute(name, value);
  }
  return fill(element, ...rest);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

const isShown = (value) => value !== false && value !== null && value !== undefined;
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, whole) => `${Math.round((100 * part) / (whole || 1))}%`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

function button(label, onclick, { key, kind = "", disabled = false } = {}) {
  const attributes = { type: "button", onclick: () => onclick(), disabled };
  return h(`button.${kind}`, attributes, label, key && h("kbd", key));
}

/** Shows a modal dialog, which is removed when it closes. */
function openDialog(title, children, kind = "") {
  const dialog = h(
    `dialog.${kind}`,
    { "aria-label": title, onclose: () => dialog.remove() },
    h("div.stack", h("h2", title), children),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
