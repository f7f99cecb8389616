// A problem, as Problems and an open sprite show it.
/* global Model, spriteLink, element, text, badge, counted, place, growingList */
/* exported problemCard */
"use strict";

// Messages put names in backticks.
const withCode = (message) => message.split(/`([^`]*)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));

const spriteList = (names) => element("details", {}, element("summary", {}, counted(names.length, "sprite")),
  growingList("names", names, (name) => element("span", {}, spriteLink(name))));

function spritesOfProblem(problem) {
  const names = Model.spritesOf(problem);
  return names.length > 5 ? spriteList(names) : names.map((name) => element("span", {}, spriteLink(name)));
}

const problemCard = (problem) => text("article", `problem ${problem.severity}`,
  text("div", "controls", badge(`${problem.severity}: ${problem.code}`, problem.severity),
    problem.mod && element("b", {}, Model.modLabel(problem.mod)), spritesOfProblem(problem)),
  element("p", {}, withCode(problem.message)),
  (problem.path ?? problem.file) && text("code", "path", place(problem.path ?? problem.file, problem.line, problem.column)),
  text("p", "quiet", "Help: ", withCode(problem.hint)));
