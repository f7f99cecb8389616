// A file that mods replace or patch, as Files shows it.
/* global problemCard, element, text, badge, counted, figure, place, growingList */
/* exported fileCard */
"use strict";

function fileCard(file) {
  const value = (spelling) => element("code", {}, spelling);
  const change = ({ field, before, after }) => text("p", "change", value(field || "all of it"), ": ",
    before === null ? [value(after), " is added"] : after === null ? [value(before), " is removed"] : [value(before), " → ", value(after)]);
  const step = ({ mod, file: source, line, text: spelling, status, changes, change_count: count }) => text("div", "step",
    element("p", {}, badge(status), " ", element("b", {}, mod), " ", spelling === null ? "the whole file" : value(spelling)),
    text("code", "quiet", place(source, line)),
    changes.map(change),
    count > changes.length && text("p", "change quiet", `and ${figure(count - changes.length)} more`));
  const layers = new Set(file.steps.map(({ mod }) => mod));
  const card = element("details", { className: "file" },
    element("summary", {}, element("b", {}, file.path), " ", text("span", "quiet", `from ${file.mod} · ${counted(layers.size, "layer")}`), " ",
      file.problems.length > 0 && badge(counted(file.problems.length, "problem"), file.problems[0].severity)));
  // A file may have thousands of steps.
  card.addEventListener("toggle", () =>
    card.append(...growingList("problems", file.problems, problemCard), ...growingList("steps", file.steps, step)), { once: true });
  return card;
}
