// Games made for one test, and ways to look at a page.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before } from "node:test";

import { zipSync } from "fflate";
import { PNG } from "pngjs";

import { PATIENCE, Tab, launch, modatlas, serve } from "./site.js";

export const [RED, GREEN, BLUE, WHITE] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]];

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** `color` may be a function of the place, and may give an alpha. */
export function png(color, width = 32, height = width) {
  const image = new PNG({ width, height });
  for (let at = 0; at < width * height; at++) {
    const texel = color.call ? color(at % width, Math.floor(at / width)) : color;
    image.data.set([...texel, 255].slice(0, 4), at * 4);
  }
  return PNG.sync.write(image);
}

export function zip(files) {
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, it]) => [path, Buffer.from(it)]))));
}

export function folderWith(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "modatlas-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Serves `program`, with a bundle of `game` if there is one. */
export async function host(t, program, game) {
  if (game) modatlas("bundle", game, "--out", join(game, "site"));
  const host = await serve(program, game && join(game, "site"));
  t.after(host.close);
  return host;
}

/** A player who has never been there. */
export async function visit(t, host, options = {}, script = "") {
  const context = await browser.newContext({ viewport: { width: 400, height: 120 }, ...options });
  t.after(() => context.close());
  await context.addInitScript(script);
  return Tab.open(context, host.url);
}

export async function screenshot(tab) {
  return PNG.sync.read(await tab.page.screenshot());
}

export function colorAt(image, x, y) {
  return [...image.data.subarray((y * image.width + x) * 4).subarray(0, 3)];
}

/** Retries, since shaders and assets take an unknown number of frames. */
export async function eventually(tab, check) {
  for (const start = Date.now(); ; ) {
    try {
      return check(await screenshot(tab));
    } catch (error) {
      if (Date.now() - start > PATIENCE) throw error;
      await Promise.race([tab.frames(3), tab.crashed]);
    }
  }
}

/** `colors` are by their distance to the right of the middle. */
export function assertShows(tab, colors) {
  return eventually(tab, (image) => {
    const seen = Object.keys(colors).map((x) => [x, colorAt(image, image.width / 2 + Number(x), image.height / 2)]);
    assert.deepEqual(Object.fromEntries(seen), colors, tab.errors.join("\n") || undefined);
  });
}

export const install = (name, files) => ({ install: [name, [...zip(files)]] });

export const GAME = {
  "assets/images/a.png": png(RED),
  "assets/images/b.png": png(RED),
  "mods/winter/images/a.png": png(BLUE),
  "mods/off.zip": zip({ "images/b.png": png(GREEN) }),
  "mods/load_order.ron": '(disabled: ["off"])',
};

/** Has the probe load, and show `a` and `b`. */
export async function load(tab, ...orders) {
  await tab.order(...orders, "load", { sprite: ["a", -100] }, { sprite: ["b", -50] });
  return tab.settle();
}
