// The keyboard. Each screen sets `shortcuts` to [keys, what they do, handler] rows.

let shortcuts = [];
const KEY_NAMES = {
  ArrowDown: "↓",
  ArrowUp: "↑",
  ArrowLeft: "←",
  ArrowRight: "→",
  " ": "Space",
  Escape: "Esc",
};

function showShortcuts() {
  const rows = shortcuts.map(([keys, meaning]) =>
    h(
      "li.row",
      h("span.grow", meaning),
      keys.map((key) => h("kbd", KEY_NAMES[key] ?? key)),
    ),
  );
  const dialog = openDialog("Keyboard shortcuts", [
    rows.length ? h("ul.stack.tight", rows) : h("p.soft", "Shortcuts work while you review a run."),
    h(
      "div.row",
      h("span.grow"),
      button("Close", () => dialog.close()),
    ),
  ]);
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  const handler =
    event.key === "?" ? showShortcuts : shortcuts.find(([keys]) => keys.includes(event.key))?.[2];
  if (!handler) return;
  event.preventDefault();
  handler(event);
});

$("#shortcuts").addEventListener("click", showShortcuts);
