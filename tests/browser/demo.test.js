// Playing the demo in Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PNG } from "pngjs";

import { Tab, root } from "./site.js";
import { colorAt, eventually, host, png, screenshot, visit, zip } from "./support.js";

const DESKTOP = { viewport: { width: 960, height: 600 } };
const PHONE = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };
const [PINK, CYAN] = [[255, 0, 200], [0, 255, 230]];

/** A mod that paints the grass in one color. */
function grass(color) {
  const { width, height, data } = PNG.sync.read(readFileSync(join(root, "assets/images/terrain/grass.png")));
  return zip({ "images/terrain/grass.png": png((x, y) => [...color, data[(y * width + x) * 4 + 3]], width, height) });
}

function count(image, color) {
  const isIt = (at) => color.every((value, channel) => image.data[at * 4 + channel] === value);
  return Array.from({ length: image.width * image.height }).filter((_, at) => isIt(at)).length;
}

/** The share of every fourth pixel in which two screenshots differ. */
function difference(one, other) {
  let differing = 0;
  for (let y = 0; y < one.height; y += 2) {
    for (let x = 0; x < one.width; x += 2) differing += `${colorAt(one, x, y)}` !== `${colorAt(other, x, y)}`;
  }
  return differing / ((one.width * one.height) / 4);
}

async function place(tab, words) {
  await tab.until((words) => demo.texts.some(({ text }) => text.includes(words)), words);
  await tab.frames(2);
  return (await tab.state()).texts.find(({ text }) => text.includes(words)).at;
}

/** Held for a few frames, as a hand does. */
async function click(tab, words) {
  await tab.page.mouse.move(...(await place(tab, words)));
  for (const act of ["down", "up"]) {
    await tab.frames(2);
    await tab.page.mouse[act]();
  }
  await tab.frames(2);
}

/** Each step is where the fingers are. */
async function touch(tab, ...steps) {
  const screen = await tab.page.context().newCDPSession(tab.page);
  for (const [number, fingers] of [...steps, []].entries()) {
    const type = number === 0 ? "touchStart" : fingers.length ? "touchMove" : "touchEnd";
    await screen.send("Input.dispatchTouchEvent", { type, touchPoints: fingers.map(([x, y], id) => ({ x, y, id })) });
    await tab.frames(2);
  }
}

function drop(tab, name, bytes) {
  return tab.page.evaluate(([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, [name, [...bytes]]);
}

async function close(tab) {
  await tab.settle();
  await click(tab, "Close");
  await tab.until(() => !demo.isMenuOpen);
}

test("by mouse: a switch, an option and an installed mod are still there after a reload", async (t) => {
  const tab = await visit(t, await host(t, "demo"), DESKTOP);
  assert.deepEqual((await tab.settle()).problems.filter((problem) => problem.severity !== "note"), []);
  await tab.until(() => demo.sceneDraws === 1);
  await tab.frames(10);
  const autumn = await screenshot(tab);

  await click(tab, "[M] Mods");
  await click(tab, "Autumn");
  await tab.until(() => demo.draws <= 3);
  await click(tab, "Disable");
  await close(tab);
  assert.ok(!(await tab.state()).mods.includes("autumn"));
  await eventually(tab, (image) => assert.ok(difference(autumn, image) > 0.15));

  await drop(tab, "pink-1.0.zip", grass(PINK));
  await place(tab, "pink 1.0.0 is installed");
  await tab.settle();
  await click(tab, "Gilded");
  await click(tab, "Dark");
  await close(tab);
  const changed = await eventually(tab, (image) => (assert.ok(count(image, PINK) > 20_000), image));
  const { mods } = await tab.state();

  await tab.page.reload();
  assert.deepEqual((await tab.settle()).mods, mods);
  // The panel at the bottom left is what the option darkens, and only the animations have moved on.
  const panel = (image) => colorAt(image, 24, 480);
  assert.notDeepEqual(panel(changed), panel(autumn));
  await eventually(tab, (image) => assert.ok(difference(changed, image) < 0.1 && `${panel(image)}` === `${panel(changed)}`));
  assert.deepEqual(tab.errors, []);
});

test("by touch, where the browser refuses storage: it pans, zooms, installs a chosen zip, and says that nothing is kept", async (t) => {
  const refuse = () => (IDBFactory.prototype.open = () => { throw new DOMException("denied", "SecurityError"); });
  const tab = await visit(t, await host(t, "demo"), PHONE, refuse);
  await tab.settle();
  await place(tab, "refuses storage");
  const [x, , scale] = (await tab.state()).camera;
  await touch(tab, [[250, 350]], [[200, 350]], [[150, 350]]);
  assert.equal(Math.round((await tab.state()).camera[0] - x), 100 * scale);
  await touch(tab, [[95, 350], [295, 350]], [[145, 350], [245, 350]]);
  assert.equal((await tab.state()).camera[2].toFixed(2), (2 * scale).toFixed(2));

  await touch(tab, [await place(tab, "[M] Mods")]);
  const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), touch(tab, [await place(tab, "Install a zip")])]);
  await chooser.setFiles({ name: "sea.zip", mimeType: "application/zip", buffer: grass(CYAN) });
  await place(tab, "is installed");
  await place(tab, "only until the page is closed");
  await touch(tab, [await place(tab, "Autumn")]);
  await touch(tab, [await place(tab, "Back")]);
  await place(tab, "Gilded");
  await tab.settle();
  await touch(tab, [await place(tab, "Close")]);
  await eventually(tab, (image) => assert.ok(count(image, CYAN) > 2000));
  assert.deepEqual(tab.errors, []);
});

test("the page says why the game doesn't start or has stopped, and leaves the browser its shortcuts", async (t) => {
  const site = await host(t, "demo");
  const says = (tab, words) => tab.page.getByRole("status").filter({ hasText: words }).waitFor();
  site.spoil = (path, _, response) => path === "/game.js" && response.writeHead(503).end();
  const tab = await visit(t, site, DESKTOP);
  await says(tab, "The game can't start");

  site.spoil = () => false;
  const next = await Tab.open(tab.page.context(), site.url);
  await tab.page.close();
  await next.settle();
  const swallowed = await next.page.evaluate(() => {
    const keys = [{ key: "F5" }, { key: "r", ctrlKey: true }, { key: "+", metaKey: true }, { key: "Tab" }];
    const events = keys.map((key) => new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }));
    events.push(...[true, false].map((ctrlKey) => new WheelEvent("wheel", { ctrlKey, deltaY: 1, bubbles: true, cancelable: true })));
    return events.map((event) => !document.querySelector("canvas").dispatchEvent(event));
  });
  assert.deepEqual(swallowed, [false, false, false, true, false, true]);

  await next.page.evaluate(() => document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext());
  await says(next, "taken its graphics away");
});
