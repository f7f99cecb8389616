// The plugin in Chromium, on WebGL2.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PNG } from "pngjs";

import { modatlas, root } from "./site.js";
import { BLUE, GAME, GREEN, RED, WHITE, assertShows, colorAt, eventually, folderWith, host, install, load, png, visit, zip } from "./support.js";

const noise = (x, y) => [(x * 37 + y * 11) % 256, (x ^ y) % 256, (x * y) % 256, (x + 3 * y) % 256];
const isPiece = (path) => /[0-9a-f]{16}\.bin$/.test(path);

test("the README's program draws a mod's sprite, and without a bundle says how to make one", async (t) => {
  const game = { "assets/images/units/knight.png": png(RED), "mods/blue/images/units/knight.png": png(BLUE) };
  const site = await host(t, "readme", folderWith(t, game));
  const tab = await visit(t, site, { viewport: { width: 1280, height: 720 } });
  await tab.until(() => document.querySelector("canvas") && !document.querySelector("main"));
  await assertShows(tab, { 0: BLUE });
  assert.deepEqual(tab.errors, []);

  site.spoil = (path, _, response) => path.startsWith("/assets/") && response.writeHead(404).end();
  const told = tab.page.waitForEvent("console", (message) => message.text().includes("modatlas bundle GAME --out DIR"));
  await Promise.all([told, tab.page.reload()]);

  site.spoil = (path, _, response) => path.startsWith("/assets/") && response.writeHead(503).end();
  const failed = tab.page.waitForEvent("console", (message) => message.text().includes("status 503"));
  const [message] = await Promise.all([failed, tab.page.reload()]);
  assert.ok(message.text().includes("reload the page") && !message.text().includes("modatlas bundle"));
});

test("what the atlas doesn't need is fetched when it is read, as an asset or at once", async (t) => {
  const bytes = Array.from({ length: 256 }, (_, at) => at);
  const files = { "assets/100% #1.ogg": Buffer.from(bytes), "mods/winter/hit.ogg": Buffer.from([0, 255]), "assets/logo.png": png(GREEN) };
  const site = await host(t, "probe", folderWith(t, { ...GAME, ...files, "assets/title.png": png(WHITE) }));
  const tab = await visit(t, site);
  await load(tab);
  await tab.order("record");
  assert.deepEqual([site.asked.filter(isPiece).length, site.asked.filter((path) => /\.(ogg|png)$/.test(path))], [2, []]);

  await tab.order({ asset: ["mods://logo.png", 0] }, { asset: ["title.png", 50] });
  await assertShows(tab, { 0: GREEN, 50: WHITE });
  assert.deepEqual(await tab.order({ read: "100% #1.ogg" }), bytes);
  assert.deepEqual(await tab.order({ read: "hit.ogg" }), [0, 255]);
});

test("an image by path is fetched for a mod's edit, or when it is drawn by name", async (t) => {
  const files = { "assets/logo.png": png(GREEN), "assets/title.png": png(WHITE), "assets/unused.png": png(RED) };
  const edit = { "mods/winter/sprites/a.ron": `{"title": (edits: [Tint("#0000ff")])}` };
  const site = await host(t, "probe", folderWith(t, { ...GAME, ...files, ...edit }));
  const tab = await visit(t, site);
  await load(tab);
  await tab.order({ sprite: ["logo", 0] }, { asset: ["title.png", 50] });
  await assertShows(tab, { 0: GREEN, 50: BLUE });
  assert.deepEqual(site.asked.filter((path) => path.endsWith(".png")).sort(), ["/assets/logo.png", "/assets/title.png"]);
});

test("a patched file is fetched with the build, however large it is, and follows a switch", async (t) => {
  const map = { level: 1, tiles: Array.from({ length: 40_000 }, (_, at) => at % 7) };
  const files = { "assets/map.ldtk": JSON.stringify(map), "mods/winter/a.patch.ron": `{"map.ldtk": [Add("level", 2), Set("tiles", [])]}` };
  const tab = await visit(t, await host(t, "probe", folderWith(t, { ...GAME, ...files })));
  await load(tab);
  assert.deepEqual(JSON.parse(Buffer.from(await tab.order({ read: "map.ldtk" }))), { level: 3, tiles: [] });

  await tab.order({ disable: "winter" });
  await assertShows(tab, { "-100": RED });
  assert.deepEqual(JSON.parse(Buffer.from(await tab.order({ read: "map.ldtk" }))), map);
});

test("the pages have the desktop's bytes", async (t) => {
  const game = folderWith(t, {
    "assets/images/noise.png": png(noise, 90, 70),
    "assets/images/takes several steps.png": png(noise, 700, 601),
    "assets/sprites/all.ron": `{
      "edited": (from: "noise", edits: [Hue(40), Resize(size: (33, 51)), Outline(color: "#ff8800", width: 2)]),
      "mixed": (layers: [(from: "noise"), (from: "edited", at: (3, 4))]),
    }`,
  });
  for (const folder of [game, root]) {
    const out = folderWith(t, {});
    modatlas("bundle", folder, "--out", out);
    modatlas("pack", folder, "--out", out);
    const fnv = (bytes) => bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
    const pages = readdirSync(out).filter((name) => name.endsWith(".png")).sort();
    const site = await host(t, "probe");
    site.spoil = (path, _, response) => path.endsWith(".bin") && response.end(readFileSync(join(out, path)));
    const tab = await visit(t, site);
    await tab.order("keepPixels", "load");
    assert.deepEqual((await tab.settle()).errors, []);
    assert.deepEqual(await tab.order("hashPages"), pages.map((name) => fnv(PNG.sync.read(readFileSync(join(out, name))).data)));
  }
});

test("a page that is drawn as it is uploaded shows each texel, also when the budget swaps it in one frame", async (t) => {
  const [width, height] = [900, 700];
  const art = (shift) => png((x, y) => noise(x + shift, y).slice(0, 3), width, height);
  const game = {
    "assets/atlas.ron": '(groups: [(name: "all", sprites: ["**"], filter: Nearest, reduce: false)])',
    "assets/images/large.png": art(0),
    "mods/winter/images/large.png": art(1),
  };
  const tab = await visit(t, await host(t, "probe", folderWith(t, game)), { viewport: { width, height } });
  const shows = (path) => eventually(tab, (image) => assert.ok(image.data.equals(PNG.sync.read(game[path]).data), path));
  await tab.order({ budget: width * height * 5 }, "load", { sprite: ["large", 0] });
  await shows("mods/winter/images/large.png");
  await tab.order({ disable: "winter" });
  await shows("assets/images/large.png");
  assert.deepEqual([(await tab.settle()).errors, tab.errors], [[], []]);
});

test("sprites of two pages, effects and a bake take one draw call, and assets follow a switch", async (t) => {
  const groups = { "assets/atlas.ron": '(groups: [(name: "apart", sprites: ["b"])])' };
  const site = await host(t, "probe", folderWith(t, { ...GAME, ...groups }));
  const tab = await visit(t, site);
  await load(tab, { bake: ["a", "baked"] }, { flashing: ["a", 0] }, { sprite: ["baked", 50] });
  await tab.order({ asset: ["mods://images/b.png", 100] }, { asset: ["images/a.png", 150] });
  await assertShows(tab, { "-100": BLUE, "-50": RED, 0: WHITE, 50: BLUE, 100: RED, 150: BLUE });
  const { pages, drawCalls } = await tab.state();
  assert.deepEqual([pages, drawCalls, site.asked.filter(isPiece).length], [2, 1, 2]);

  await tab.order({ disable: "winter" }, { enable: "off" });
  await tab.settle();
  await assertShows(tab, { "-100": RED, "-50": GREEN, 0: WHITE, 50: RED, 100: GREEN, 150: RED });
  assert.equal(site.asked.filter(isPiece).length, 3);
  // Bevy asks the server for the settings of what is loaded by a plain path.
  assert.deepEqual(tab.errors.filter((error) => !error.includes("404")), []);
});

test("a material reads a sprite's maps, whose normals follow a flip", async (t) => {
  const maps = '{"b": (maps: {"normal": (from: "n", kind: Normal), "glow": (from: "a")})}';
  const game = { ...GAME, "assets/images/n.png": png([229, 128, 204]), "assets/sprites/maps.ron": maps };
  const tab = await visit(t, await host(t, "probe", folderWith(t, game)));
  await load(tab, { lit: ["b", 0, false] }, { lit: ["b", 50, true] });
  await assertShows(tab, { 0: WHITE, 50: BLUE });
  assert.deepEqual(tab.errors, []);
});

test("wasteful pages are tidied by copies on the device, and show the same", async (t) => {
  const shade = [200, 100, 50];
  const game = { ...GAME, "assets/images/b.png": png(shade), "mods/winter/images/huge.png": png(WHITE, 600) };
  const tab = await visit(t, await host(t, "probe", folderWith(t, game)));
  assert.ok((await load(tab)).pageBytes > 1_000_000);
  await tab.order({ disable: "winter" });
  await tab.until(() => window.probe.pageBytes < 20_000);
  await tab.frames(5);
  await assertShows(tab, { "-100": RED, "-50": shade });
  assert.deepEqual(tab.errors, []);
});

for (const format of ["bc7", "etc2", "astc"]) {
  test(`${format} keeps each hole of a sprite, and meets a floor on quality`, async (t) => {
    const isHole = (x, y) => (x * x + 3 * y) % 5 < 2;
    const game = {
      "assets/atlas.ron": '(groups: [(name: "a", sprites: ["a"], filter: Nearest, min_psnr: 30)])',
      "assets/images/a.png": png((x, y) => [...RED, isHole(x, y) ? 0 : 255]),
    };
    const tab = await visit(t, await host(t, "probe", folderWith(t, game)));
    await tab.order({ compress: format }, "load", { sprite: ["a", 0] });
    assert.deepEqual((await tab.settle()).compressions, [format]);
    const places = Array.from({ length: 32 * 32 }, (_, at) => [at % 32, at >> 5]);
    await eventually(tab, (image) => {
      const red = (x, y) => colorAt(image, image.width / 2 - 16 + x, image.height / 2 - 16 + y)[0];
      assert.deepEqual(places.filter(([x, y]) => (isHole(x, y) ? red(x, y) > 0 : red(x, y) < 240)), []);
    });
    assert.deepEqual(tab.errors, []);
  });

  test(`pages in ${format} are drawn, and follow switches that would move their sprites`, async (t) => {
    const clip = { "mods/off/sprites/a.ron": '{"late": (sequence: ["huge", "b"])}', "mods/off/images/b.png": png(GREEN, 700) };
    const game = { ...GAME, "mods/winter/images/huge.png": png(WHITE, 600), ...clip };
    const tab = await visit(t, await host(t, "probe", folderWith(t, game)));
    await tab.order({ compress: format });
    assert.deepEqual((await load(tab)).compressions, [format]);
    await assertShows(tab, { "-100": BLUE, "-50": RED });

    await tab.order({ enable: "off" }, { sprite: ["late", 450] });
    assert.deepEqual((await tab.settle()).errors, []);
    await assertShows(tab, { "-50": GREEN, 180: WHITE });
    await tab.order({ disable: "off" }, { disable: "winter" });
    await tab.settle();
    await tab.frames(200);
    await assertShows(tab, { "-100": RED, "-50": RED });
    assert.deepEqual(tab.errors, []);
  });
}

test("a bake keeps the colour of what is half transparent", async (t) => {
  const tab = await visit(t, await host(t, "probe", folderWith(t, { "assets/images/a.png": png([255, 128, 0, 128]) })));
  await tab.order({ bake: ["a", "baked"] }, "load", { sprite: ["a", 0] }, { sprite: ["baked", 50] });
  await tab.settle();
  await eventually(tab, (image) => {
    const [drawn, baked] = [200, 250].map((x) => colorAt(image, x, 60));
    assert.ok(drawn[0] > 150 && drawn.every((value, at) => Math.abs(value - baked[at]) <= 1), `${drawn} against ${baked}`);
  });
});

test("teams by ramp and by mask are drawn, from more textures than a batch holds", async (t) => {
  const many = Array.from({ length: 20 }, (_, at) => `loose/${at}`);
  const game = folderWith(t, {
    "assets/atlas.ron": '(groups: [(name: "loose", sprites: ["loose/*"], output: Image)])',
    "assets/sprites/teams.ron": '{"ramped": (team: (ramp: ["#ff0000"])), "masked": (team: (mask: "mask"))}',
    "assets/images/ramped.png": png(RED),
    "assets/images/masked.png": png(WHITE),
    "assets/images/mask.png": png(WHITE),
    ...Object.fromEntries(many.map((name, at) => [`assets/images/${name}.png`, png([at * 10, 0, 255], 4)])),
  });
  const tab = await visit(t, await host(t, "probe", game));
  const row = many.map((name, at) => ({ sprite: [name, at * 5] }));
  await tab.order("load", { teamed: ["ramped", -150] }, { teamed: ["masked", -75] }, ...row);
  await tab.settle();
  const colors = Object.fromEntries(many.map((_, at) => [at * 5, [at * 10, 0, 255]]));
  await assertShows(tab, { "-150": GREEN, "-132": BLUE, "-75": GREEN, ...colors });
  assert.deepEqual([(await tab.state()).drawCalls, tab.errors], [2, []]);
});

test("arrays of one, two, six and twelve square slices are drawn", async (t) => {
  const counts = [1, 2, 6, 12];
  const groups = counts.map((count) => `(name: "g${count}", sprites: ["g${count}/*"], output: Array)`);
  const tile = (count, at) => [`assets/images/g${count}/${at}.png`, png(at === count - 1 ? GREEN : RED)];
  const tiles = counts.flatMap((count) => Array.from({ length: count }, (_, at) => tile(count, at)));
  const game = { "assets/atlas.ron": `(groups: [${groups}])`, ...Object.fromEntries(tiles) };
  const tab = await visit(t, await host(t, "probe", folderWith(t, game)));
  await tab.order("load");
  await tab.settle();
  await tab.order(...counts.map((count, at) => ({ tile: [`g${count}/${count - 1}`, at * 50] })));
  await assertShows(tab, { 0: GREEN, 50: GREEN, 100: GREEN, 150: GREEN });
  assert.deepEqual(tab.errors, []);
});

test("a mod whose download breaks off costs only itself, and the progress covers the download", async (t) => {
  const site = await host(t, "probe", folderWith(t, { ...GAME, "mods/load_order.ron": "()", "mods/winter/images/c.png": png(noise) }));
  const held = [];
  site.spoil = (path, bytes, response) => isPiece(path) && held.push({ bytes, response });
  const tab = await visit(t, site);
  await tab.order("load", { sprite: ["a", -100] }, { sprite: ["b", -50] });
  while (held.length < 3) await tab.frames(1);
  const [base, off, winter] = held.sort((one, other) => one.bytes.length - other.bytes.length);
  [base, off].forEach(({ bytes, response }) => response.end(bytes));
  const content = ({ bytes }) => bytes.length - "modatlas piece\n".length;
  const arrived = content(base) + content(off);
  await tab.until((half) => Math.abs(probe.fraction - half) < 1e-4, arrived / (arrived + content(winter)) / 2);
  winter.response.writeHead(200, { "Content-Length": winter.bytes.length }).write("cut", () => winter.response.destroy());

  const { errors } = await tab.settle();
  assert.deepEqual(errors.map((error) => [error.code, error.mod]), [["mod-unreadable", "winter"]]);
  await assertShows(tab, { "-100": RED, "-50": GREEN });
});

test("before the mods are listed, a change is refused and a save's record is kept", async (t) => {
  const site = await host(t, "probe", folderWith(t, { ...GAME, "mods/load_order.ron": "()" }));
  const first = await visit(t, site);
  await load(first);
  const record = await first.order("record");
  await first.order({ disable: "off" });
  assert.deepEqual((await first.settle()).mods, ["winter"]);

  await first.page.addInitScript((orders) => (window.orders = orders), [{ disable: "winter" }, { chooseRecord: record }]);
  await first.page.reload();
  await first.until(() => window.answers);
  assert.match(await first.page.evaluate(() => window.answers[0]), /has not been/);
  assert.deepEqual((await load(first)).mods, ["off", "winter"]);
});

test("what a careless mod holds is a problem, and no panic", async (t) => {
  const whole = png(noise, 64);
  const claiming = (side) => Buffer.concat([whole.subarray(0, 16), Buffer.from(new Uint32Array([side, side]).buffer).swap32(), whole.subarray(24)]);
  const files = {
    "images/half.png": whole.subarray(0, whole.length / 2),
    "images/huge.png": claiming(16_384),
    "images/wraps.png": claiming(65_536),
    "images/noise.jpg": whole.subarray(20),
    "images/other.aseprite": whole,
    "sprites/deep.ron": `{"deep": ${"(layers: [".repeat(5000)}`,
    "sprites/large.ron": '{"grown": (from: "a", edits: [Resize(size: (16384, 16384))])}',
    "images/deep.json": "[".repeat(100_000),
  };
  const tab = await visit(t, await host(t, "probe", folderWith(t, GAME)));
  await load(tab);
  await tab.order(install("careless.zip", files), { install: ["cut.zip", [...zip(files).subarray(0, 500)]] });
  const { errors } = await tab.settle();
  const blamed = new Set(errors.map((error) => error.file));
  assert.deepEqual(Object.keys(files).filter((file) => !blamed.has(file) && !file.endsWith(".json")), []);
  await assertShows(tab, { "-100": BLUE, "-50": RED });
});
