// The review page's start: signing in, choosing the screen from the address, and polling.

let visit = 0; // counts navigations, so that a slow answer cannot draw an abandoned screen

async function reviewScreen(id) {
  const { runs } = await get("/runs");
  const summary = id ? runs.find((run) => run.id === id) : runs[0];
  if (summary) return new Reviewing(summary);
  if (id) toast("That run no longer exists.", "bad");
  location.replace("#/logs");
}

async function navigate() {
  const mine = ++visit;
  const [, section = "review", id] = location.hash.split("/");
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  $("#sign-out").hidden = !sessionStorage.getItem("key");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  shortcuts = [];
  try {
    const screen =
      section === "logs"
        ? new LogsScreen()
        : section === "models"
          ? new ModelsScreen()
          : await reviewScreen(id);
    await screen?.refresh();
    if (!screen || mine !== visit) return;
    fill($("main"), screen.element);
    shortcuts = screen.shortcuts ?? [];
    poll(screen, mine);
  } catch (error) {
    if (mine !== visit) return;
    if (error.status === 401) return signIn();
    fill(
      $("main"),
      h(
        "div.narrow.stack",
        h("p.notice.bad", error.message),
        h("p", button("Try again", navigate)),
      ),
    );
  }
}

async function poll(screen, mine) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, screen.refreshSeconds * 1000));
    if (mine !== visit) return;
    if (!document.hidden) await screen.refresh().catch(complain);
  }
}

function complain(error) {
  if (error.status === 401) signIn();
  else toast(error.message, "bad");
}

function signIn() {
  visit++;
  shortcuts = [];
  sessionStorage.removeItem("key");
  $("#sign-out").hidden = true;
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const reviewer = h("input", { type: "text", maxlength: 100, autocomplete: "name" });
  const problem = h("p.notice.bad", { role: "alert", hidden: true });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await request("GET", "/runs", undefined, key.value.trim());
    } catch (error) {
      const refusals = {
        401: "That is not one of this server's keys.",
        403: "Reviewing needs an admin key.",
      };
      fill(problem, refusals[error.status] ?? error.message).hidden = false;
      return;
    }
    sessionStorage.setItem("key", key.value.trim());
    sessionStorage.setItem("reviewer", reviewer.value.trim());
    navigate();
  };
  fill(
    $("main"),
    h(
      "form.card.padded.stack",
      { onsubmit, style: { maxWidth: "380px", margin: "12vh auto", padding: "24px" } },
      h("h1", "Sign in"),
      h("label.stack.tight", "Admin key", key),
      h("label.stack.tight", "Your name, shown beside your decisions (optional)", reviewer),
      problem,
      h("p", h("button.primary", "Sign in")),
    ),
  );
  key.focus();
}

$("#sign-out").addEventListener("click", signIn);
addEventListener("hashchange", navigate);
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  complain(event.reason);
});
navigate();
