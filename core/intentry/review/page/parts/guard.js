// One press, one action. Every button, form and shortcut goes through here.

/** Input that the page itself refuses. */
export class Mistake extends Error {}

let reportFailure = reportError;

export const isBusy = () => document.body.ariaBusy === "true";
export const onFailure = (report) => (reportFailure = report);

/** While an action's promise is pending, others are ignored: they would act on a stale screen. */
export async function exclusively(act) {
  if (isBusy()) return;
  try {
    const outcome = act();
    if (!(outcome instanceof Promise)) return;
    document.body.ariaBusy = "true";
    await outcome;
  } catch (error) {
    reportFailure(error);
  }
  document.body.ariaBusy = "false";
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

// By the second click of a double one, something else may be under the pointer.
addEventListener(
  "click",
  (event) => {
    const control = event.target.closest("button, a, dialog, [role=option]");
    if (event.detail > 1 && control) swallow(event);
  },
  true,
);

addEventListener(
  "keydown",
  (event) => {
    const presses = event.key === "Enter" || (event.key === " " && event.target.matches("button"));
    if (event.repeat && presses) swallow(event);
  },
  true,
);
