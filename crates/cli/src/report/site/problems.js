// A problem, as Problems and an open sprite show it.
"use strict";

// Messages put names in backticks.
const withCode = (message) => message.split(/`([^`]*)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));

const problemCard = (problem) => text("article", `problem ${problem.severity}`,
  text("div", "controls", badge(`${problem.severity}: ${problem.code}`, problem.severity),
    problem.mod && element("b", {}, Model.modLabel(problem.mod)), problem.sprite && spriteLink(problem.sprite)),
  element("p", {}, withCode(problem.message)),
  problem.path && text("code", "path", place(problem.path, problem.line, problem.column)),
  text("p", "quiet", "Help: ", withCode(problem.hint)));
