// What the player has installed and chosen, in Chromium's storage.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Tab } from "./site.js";
import { BLUE, GAME, RED, WHITE, assertShows, folderWith, host, install, load, png, visit, zip } from "./support.js";

const WITH_ID = { ...GAME, "assets/modatlas-id.txt": "tanks-1f" };
const DATABASE = "modatlas-game tanks-1f";
const white = (name) => install(name, { "images/b.png": png(WHITE) });

/** Puts `files` into a database. With none, it doesn't even get a store. */
function store(tab, name, files) {
  return tab.page.evaluate(async ([name, files]) => {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => files && opening.result.createObjectStore("files");
    await new Promise((done) => (opening.onsuccess = done));
    if (files) {
      const transaction = opening.result.transaction("files", "readwrite");
      for (const [key, it] of Object.entries(files)) transaction.objectStore("files").put(it.map ? new Uint8Array(it) : it, key);
      await new Promise((done) => (transaction.oncomplete = done));
    }
    opening.result.close();
  }, [name, files]);
}

const bytes = (content) => [...Buffer.from(content)];

async function modsAt(tab, url) {
  await tab.page.goto(url);
  return (await load(tab)).mods.sort();
}

test("two tabs keep each other's installs, and a removal lasts", async (t) => {
  const site = await host(t, "probe", folderWith(t, GAME));
  const one = await visit(t, site);
  await load(one);
  const other = await Tab.open(one.page.context(), site.url);
  await load(other);
  await other.order(install("x.zip", { "images/a.png": png(WHITE) }), install("z.zip", { "images/z.png": png(RED) }));
  await other.settle();
  await other.page.close();
  await one.order(install("y.zip", { "images/b.png": png(WHITE) }), { remove: "z" });
  await one.settle();
  await one.page.reload();
  assert.deepEqual((await load(one)).mods.sort(), ["winter", "x", "y"]);
  await assertShows(one, { "-100": WHITE, "-50": WHITE });
});

test("a tab that couldn't save never erases what another has", async (t) => {
  const site = await host(t, "probe", folderWith(t, GAME));
  const full = await visit(t, site);
  await load(full);
  await full.page.evaluate(() => {
    window.put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = () => { throw new DOMException("full", "QuotaExceededError"); };
  });
  await full.order(install("big.zip", { "images/a.png": png(WHITE) }));
  assert.ok((await full.settle()).mods.includes("big") && full.log.some((line) => line.includes("refuses storage")));
  const other = await Tab.open(full.page.context(), site.url);
  await load(other);
  await other.order(install("small.zip", { "images/b.png": png(WHITE) }));
  await other.settle();
  await other.page.close();
  await full.page.evaluate(() => void (IDBObjectStore.prototype.put = window.put));
  await full.order({ remove: "big" });
  await full.settle();
  await full.page.reload();
  assert.deepEqual((await load(full)).mods.sort(), ["small", "winter"]);
});

test("a change in one tab leaves another tab's unrelated one alone", async (t) => {
  const site = await host(t, "probe", folderWith(t, GAME));
  const one = await visit(t, site);
  await load(one);
  const other = await Tab.open(one.page.context(), site.url);
  await load(other);
  await other.order({ enable: "off" });
  await other.settle();
  await other.page.close();
  await one.order({ disable: "winter" });
  await one.settle();
  assert.deepEqual(await modsAt(one, site.url), ["off"]);
});

test("what was stored under the page's folder is adopted, follows the game to its next upload, and is no other game's", async (t) => {
  const site = await host(t, "probe", folderWith(t, WITH_ID));
  const tab = await visit(t, { url: `${site.url}game.js` });
  await store(tab, "modatlas /upload1/mods", {
    "": 0.5,
    "/upload1/mods/.installed/1.ron": bytes('(mods: [(current: (folder: 1, name: "old.zip"))])'),
    "/upload1/mods/.installed/1/old.zip": bytes(zip({ "images/b.png": png(WHITE) })),
    "/upload1/mods/load_order.ron": bytes('(order: ["winter", "off", "old"], disabled: ["winter", "off"])'),
  });
  assert.deepEqual(await modsAt(tab, `${site.url}upload1/`), ["old"]);
  assert.deepEqual(await modsAt(tab, `${site.url}upload2/`), ["old"]);
  await assertShows(tab, { "-100": RED, "-50": WHITE });

  const other = await host(t, "probe", folderWith(t, { ...GAME, "assets/modatlas-id.txt": "farm-2e" }));
  site.spoil = (path, _, response) => path.startsWith("/assets/") && response.end(other.read(path));
  assert.deepEqual(await modsAt(tab, `${site.url}upload3/`), ["winter"]);
});

test("saving goes on by itself after an outage, and the browser is asked to keep it", async (t) => {
  const site = await host(t, "probe", folderWith(t, WITH_ID));
  const tab = await visit(t, site, {}, () => (navigator.storage.persist = async () => (window.wasAsked = true)));
  await load(tab);
  await tab.order("play");
  await tab.frames(20);
  assert.ok(!(await tab.page.evaluate(() => window.wasAsked)), "the player has stored nothing yet");
  await tab.page.evaluate(() => {
    window.transaction = IDBDatabase.prototype.transaction;
    IDBDatabase.prototype.transaction = () => { throw new DOMException("closing", "InvalidStateError"); };
  });
  await tab.order(white("x.zip"));
  assert.ok((await tab.settle()).storageFailure);
  await tab.page.evaluate(() => void (IDBDatabase.prototype.transaction = window.transaction));
  await tab.until(() => !window.probe.storageFailure && window.wasAsked);
  assert.deepEqual(await modsAt(tab, site.url), ["winter", "x"]);

  // The same at the start.
  await tab.page.addInitScript(() => {
    window.openDatabase = IDBFactory.prototype.open;
    IDBFactory.prototype.open = () => { throw new DOMException("lost", "UnknownError"); };
  });
  assert.deepEqual(await modsAt(tab, site.url), ["winter"]);
  await tab.page.evaluate(() => void (IDBFactory.prototype.open = window.openDatabase));
  await assertShows(tab, { "-50": WHITE });
});

test("damaged storage costs only what is damaged, and can be saved to", async (t) => {
  const site = await host(t, "probe", folderWith(t, WITH_ID));
  const tab = await visit(t, { url: `${site.url}game.js` });
  await store(tab, DATABASE, null);
  await modsAt(tab, site.url);
  await tab.order(white("x.zip"));
  await tab.settle();

  await store(tab, DATABASE, { "": "no number", "load_order.ron": bytes("(order: ["), ".installed/9.ron": bytes("(("), junk: 4e9 });
  assert.deepEqual(await modsAt(tab, site.url), ["winter", "x"]);
  await tab.order({ disable: "winter" }, install("y.zip", { "images/y.png": png(RED) }));
  await tab.settle();
  assert.deepEqual(await modsAt(tab, site.url), ["x", "y"]);
});

test("after two deaths while loading, the page comes up without the new mod", async (t) => {
  const site = await host(t, "probe", folderWith(t, WITH_ID));
  // A tab that dies is not told so.
  const die = () => addEventListener("pagehide", (event) => event.stopImmediatePropagation(), true);
  const tab = await visit(t, site, {}, die);
  await load(tab);
  await tab.order("play");
  await tab.frames(20);
  await tab.order("hold", white("new.zip"));
  await tab.until(() => window.probe.listed.includes("new"));
  await tab.page.reload();
  await tab.order("hold", "load");
  await tab.until(() => window.probe.listed.includes("new"));

  assert.deepEqual(await modsAt(tab, site.url), ["winter"]);
  assert.deepEqual((await tab.state()).errors.map((error) => [error.code, error.mod]), [["mod-suspected", "new"]]);
  await assertShows(tab, { "-100": BLUE, "-50": RED });
  await tab.order({ enable: "new" });
  await assertShows(tab, { "-50": WHITE });
});
