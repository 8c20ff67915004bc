// Asking for an admin key, and for the name that goes with one's changes.

import { useLayoutEffect, useState } from "preact/hooks";
import { closeDialogs } from "../parts/dialogs.js";
import { field, form, h } from "../parts/dom.js";
import { brand } from "../parts/icons.js";
import { plainly } from "../parts/wording.js";
import { account, call } from "../session/api.js";

const QUOTES = /^[\s"'`‘’“”„«»]+|[\s"'`‘’“”„«»]+$/g;
const REFUSALS = {
  401: "That is not one of this server's keys.",
  403: "That key is for a chatbot or for metrics. This page needs an admin key.",
};

/** Returns the key that the service took: as it was typed, or without quotes that came with it. */
async function accepted(typed) {
  const bare = typed.replace(QUOTES, "");
  const keys = [...new Set([typed, bare])].filter((key) => /^[ -~]+$/.test(key));
  let refusal = new Error(
    "That has a character that no key has. Copy the key alone, and paste it again.",
  );
  for (const key of keys) {
    try {
      await call("GET", "/bots", undefined, key);
      return key;
    } catch (error) {
      refusal = error;
    }
  }
  throw refusal;
}

export function SignIn() {
  const [problem, setProblem] = useState();
  useLayoutEffect(() => {
    closeDialogs();
    document.querySelector("[name=key]").focus();
  }, []);
  const submit = async (values) => {
    try {
      const key = await accepted(values.get("key").trim());
      account.reviewer = values.get("reviewer");
      account.signIn(key);
    } catch (error) {
      setProblem(REFUSALS[error.status] ?? plainly(error.message));
    }
  };
  const name = { type: "text", name: "reviewer", maxLength: 100, autocomplete: "name" };
  return h(
    "main",
    form(
      "form.card.stack.sign-in",
      submit,
      brand(),
      h("h1", "Sign in"),
      field("Admin key", h("input", { type: "password", name: "key", required: true })),
      field(
        "Your name",
        h("input", { ...name, defaultValue: account.reviewer }),
        "Optional. History shows it beside your changes.",
      ),
      problem && h("p.notice.bad", { role: "alert" }, problem),
      h("button.primary", "Sign in"),
    ),
  );
}
