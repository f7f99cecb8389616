// A static host that can misbehave, and Chromium to visit it.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
/** In milliseconds. It is only so that a hang fails. */
export const PATIENCE = 300_000;
/** The site is also served in any such folder, as on a host that has one for each upload. */
const UPLOAD = /^\/upload\d+/;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Runs the command, whose path is in `MODATLAS`, and returns what it prints. */
export function modatlas(...words) {
  return execFileSync(process.env.MODATLAS ?? join(root, "target/debug/modatlas"), words, { encoding: "utf8" });
}

/** Serves a program that `cargo web` has built, with the `assets` of `site`. `spoil` may answer in its place. */
export async function serve(program, site = join(root, "target/web", program)) {
  const host = { asked: [], spoil: () => false, read: (path) => readFileSync(join(site, path)) };
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://host").pathname).replace(UPLOAD, "").replace(/\/$/, "/index.html");
    const file = join(path.startsWith("/assets/") ? site : join(root, "target/web", program), path);
    const bytes = existsSync(file) && statSync(file).isFile() ? readFileSync(file) : null;
    host.asked.push(path);
    if (host.spoil(path, bytes, response)) return;
    const headers = { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream", "Content-Length": bytes?.length ?? 0 };
    response.writeHead(bytes ? 200 : 404, headers).end(bytes);
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  host.url = `http://127.0.0.1:${server.address().port}/`;
  host.close = () => server.close().closeAllConnections();
  return host;
}

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("this needs `chromium` on PATH, or its path in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
}

/** One tab. It collects the console's errors, and Bevy's, which are logged as plain lines. */
export class Tab {
  errors = [];
  log = [];

  static async open(context, url) {
    const tab = new Tab();
    tab.page = await context.newPage();
    tab.page.setDefaultTimeout(PATIENCE);
    let crash;
    tab.crashed = new Promise((_, fail) => (crash = (cause) => fail(new Error([cause, ...tab.errors].join("\n")))));
    tab.page.on("pageerror", crash);
    tab.crashed.catch(() => {});
    tab.page.on("console", (message) => {
      const isError = message.type() === "error" || /^%cERROR|GL_INVALID|WebGL: INVALID/.test(message.text());
      (isError ? tab.errors : tab.log).push(message.text());
      if (message.text().includes("Quitting the application")) crash("Bevy has quit");
    });
    await tab.page.goto(url);
    return tab;
  }

  async until(holds, argument) {
    await Promise.race([this.page.waitForFunction(holds, argument), this.crashed]);
  }

  frames(count) {
    return this.page.evaluate(async (left) => {
      while (left--) await new Promise(requestAnimationFrame);
    }, count);
  }

  /** Has the probe carry these out, and returns its answer to the last. */
  async order(...orders) {
    await this.page.evaluate((orders) => void Object.assign(window, { orders, answers: null }), orders);
    await this.until(() => window.answers);
    return this.page.evaluate(() => window.answers.at(-1));
  }

  /** Waits until no build or install is left, and returns what the game says of itself. */
  async settle() {
    await this.frames(3);
    await this.until(() => (window.demo ?? window.probe)?.isSettled || window.probe?.failure);
    return this.state();
  }

  state() {
    return this.page.evaluate(() => window.demo ?? window.probe);
  }
}
