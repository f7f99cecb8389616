// What a test needs to use the report as a person would. The report is in a frame, which can have a phone's width
// and can be reloaded.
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

function type(words) {
  one("#search").value = words;
  one("#search").dispatchEvent(new Event("input"));
}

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

// Sends an event to whatever lies over the middle of a sprite's first frame on the page that is shown.
function atSprite(name, event) {
  const { sprites, pages } = REPORT;
  const [number, [x, y, width, height]] = sprites.find((sprite) => sprite.name === name).places[0];
  const box = one(".sheet").getBoundingClientRect();
  const scale = box.width / pages[number].width;
  const [clientX, clientY] = [box.left + (x + width / 2) * scale, box.top + (y + height / 2) * scale];
  page().document.elementFromPoint(clientX, clientY).dispatchEvent(new PointerEvent(event, { clientX, clientY, bubbles: true }));
}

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
