// What a test needs to use the report as a person would. The report is in a frame, which can have a phone's width
// and can be reloaded.
/* global REPORT */
/* exported texts, cards, openSprite, go, follow, back, forward, reload, type, choose, colorsOf, atSprite, overflowing, visit */
"use strict";

const frame = document.querySelector("iframe");
const page = () => frame.contentWindow;
const all = (selector) => [...page().document.querySelectorAll(selector)];
const one = (selector) => page().document.querySelector(selector);
const texts = (selector) => all(selector).map((found) => found.textContent.trim());
const cards = () => all("main .card").map((card) => card.title);
const openSprite = () => one("dialog[open] h2")?.textContent.trim() ?? null;

async function until(holds) {
  for (let frames = 0; !holds(); frames++) {
    if (frames > 2000) throw new Error(`never true: ${holds}`);
    await new Promise(requestAnimationFrame);
  }
}

// Does something, and waits for an event that the report has handled by then.
async function causing(target, event, action) {
  let hasHappened = false;
  target.addEventListener(event, () => (hasHappened = true), { once: true });
  action();
  await until(() => hasHappened);
}
const navigating = (action) => causing(page(), "hashchange", action);
const go = (address) => navigating(() => (page().location.hash = address));
const follow = (selector) => navigating(() => one(selector).click());
const back = () => navigating(() => page().history.back());
const forward = () => navigating(() => page().history.forward());
const reload = () => causing(frame, "load", () => page().location.reload());

function choose(selector, value) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event("input"));
}

const type = (words) => choose("#search", words);

// The colour in the middle of a canvas, once it is drawn.
async function colorOf(canvas) {
  canvas.scrollIntoView({ block: "nearest" });
  await until(() => canvas.width > 0);
  return [...canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data];
}

async function colorsOf(selector) {
  const colors = [];
  for (const canvas of all(selector)) colors.push(await colorOf(canvas));
  return colors;
}

// Sends events to whatever lies over the middle of a place on the page that is shown, all to the same point of the screen.
function atPlace([number, [x, y, width, height]], ...events) {
  const box = one(".sheet").getBoundingClientRect();
  const scale = box.width / REPORT.pages[number].width;
  const [clientX, clientY] = [box.left + (x + width / 2) * scale, box.top + (y + height / 2) * scale];
  for (const event of events) {
    page().document.elementFromPoint(clientX, clientY).dispatchEvent(new PointerEvent(event, { clientX, clientY, bubbles: true }));
  }
}

const spriteCalled = (name) => REPORT.sprites.find((sprite) => sprite.name === name);
const atSprite = (name, ...events) => atPlace(spriteCalled(name).places[0], ...events);

// The elements whose text is cut off, or that reach past the screen's edge.
const overflowing = (selector) => all(selector)
  .filter((found) => found.scrollWidth > found.clientWidth + 1 || found.getBoundingClientRect().right > page().innerWidth)
  .map((found) => found.textContent);

async function visit(steps) {
  await causing(frame, "load", () => (frame.src = "index.html"));
  // Before its own page has loaded, a browser replaces entries of the history instead of adding them.
  await until(() => document.readyState === "complete");
  await new Promise(requestAnimationFrame);
  console.log(`SEEN ${JSON.stringify(await steps())} END`);
}
