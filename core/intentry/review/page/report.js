// report.html: the same screen, over data that is in the file.

const snapshot = JSON.parse($("#snapshot").textContent);
const report = new RunScreen({
  heading: () => ({ title: "Discovery report" }),
  detail: (id) => snapshot.details[id],
});
shortcuts = [
  [["j", "ArrowDown"], "Next candidate", () => report.step(1)],
  [["k", "ArrowUp"], "Previous candidate", () => report.step(-1)],
];
fill($("main"), report.element);
report.show(snapshot.run);
