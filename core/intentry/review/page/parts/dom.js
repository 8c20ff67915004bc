// Describing elements for Preact. Text only ever becomes a text node, so a message cannot be markup.

import { createElement, render } from "preact";
import { useState } from "preact/hooks";
import { exclusively } from "./guard.js";

/** h("li.row", {is: {current: true}}, child, …), or h(Component, props). `is` adds classes. */
export function h(spec, ...children) {
  const { is = {}, ...props } = children[0]?.constructor === Object ? children.shift() : {};
  if (typeof spec !== "string") return createElement(spec, props, ...children);
  const [tag, ...fixed] = spec.split(".");
  const classes = [...fixed, ...Object.keys(is).filter((name) => is[name])].join(" ").trim();
  return createElement(tag, { class: classes || undefined, ...props }, ...children);
}

let invalidate = () => {};

/** Call it after changing state that is kept outside any component. */
export const redraw = () => invalidate({});

export function mount(Page) {
  function Root() {
    [, invalidate] = useState();
    return h(Page);
  }
  render(h(Root), document.querySelector("#app"));
}

export function button(label, act, { key, kind = "", ...props } = {}) {
  const own = { type: "button", onClick: () => exclusively(act), "aria-keyshortcuts": key };
  return h(`button.${kind}`, { ...own, ...props }, h("span", label), key && keyCap(key));
}

export const keyCap = (key) => h("kbd", { "aria-hidden": true }, key);

/** `submit` gets the form's values, and the form. */
export function form(spec, submit, ...children) {
  const onSubmit = (event) => {
    event.preventDefault();
    const element = event.currentTarget;
    exclusively(() => submit(new FormData(element), element));
  };
  return h(spec, { onSubmit }, ...children);
}

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("span.soft.small", hint));

/** `choices` are [value, label] pairs. Without `value` in `props`, the form keeps the choice. */
export const select = (choices, { initial, ...props }) =>
  h(
    "select",
    props,
    choices.map(([value, label]) =>
      h("option", { value, defaultSelected: value === initial }, label),
    ),
  );

export const searchBox = (label, value, search) =>
  h("input.grow", {
    type: "search",
    value,
    maxLength: 200,
    placeholder: label,
    "aria-label": label,
    onInput: ({ target }) => search(target.value),
  });

export const linkButton = (label, href, kind = "") => h(`a.button.${kind}`, { href }, label);

/** Someone's words, in their own direction of writing. */
export const words = (text, spec = "span.text.grow") => h(spec, { dir: "auto" }, text);

export const tag = (text, tone = "", title = text) => h(`span.tag.${tone}`, { title }, text);

export const heading = (title, about, ...tools) =>
  h(
    "header.heading",
    h("div.stack.tight.title", h("h1", title), about && h("p.soft", about)),
    h("div.row.wrap", ...tools),
  );

export const blank = (title, about, ...tools) =>
  h("div.empty.stack", h("h2", title), h("p", about), h("div.row.wrap", ...tools));
