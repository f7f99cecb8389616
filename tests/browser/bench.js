// `npm run bench -- GAME`: loading in Chromium beside one native thread, using the game's report, and what the plugin adds to a download.
// With `FRAMES=1` it lists each frame: its progress, its start, our systems' time and our share.
// It needs `cargo build --release --bin modatlas` and `cargo web probe readme plain --no-serve`.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";

import { Tab, launch, modatlas, root, serve } from "./site.js";

process.env.MODATLAS ??= join(root, "target/release/modatlas");
const [game, runs] = [resolve(process.env.INIT_CWD ?? ".", process.argv[2]), Number(process.argv[3] ?? 5)];
const at = (share, values) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];
const sum = (values) => values.reduce((a, b) => a + b, 0);

function native() {
  const pack = () => modatlas("pack", game, "--threads", "1");
  // A first run may wait as long again for fresh memory, which would flatter the browser.
  pack();
  const start = performance.now();
  pack();
  return performance.now() - start;
}

async function inBrowser(host) {
  const browser = await launch();
  const context = await browser.newContext({ viewport: { width: 320, height: 200 } });
  await context.addInitScript("window.withoutSource = true");
  const tab = await Tab.open(context, host.url);
  await tab.order("frames");
  await tab.frames(120);
  const rest = (frame) => frame.end - frame.start - (frame.build[1] - frame.build[0]);
  const idle = at(0.5, (await tab.order("frames")).slice(-60).map(rest));
  await tab.order("load");
  await tab.page.waitForFunction(() => probe.isSettled || probe.failure, null, { polling: 500 });
  const { failure } = await tab.state();
  if (failure || tab.errors.length) throw new Error(failure ?? tab.errors[0]);
  const all = await tab.order("frames");
  await browser.close();

  const frames = all.slice(all.findIndex((it) => it.isBuilding), all.findLastIndex((it) => it.isBuilding) + 2);
  const downloading = frames.filter((frame) => frame.isDownloading);
  const download = downloading.at(-1).start - downloading[0].start;
  // Uploads, and Bevy's work on our assets, are ours too.
  const shares = frames.map((frame) => frame.end - frame.start - idle);
  if (process.env.FRAMES) frames.forEach((it, n) => console.log(it.fraction.toFixed(3), ...[it.start, it.build[1] - it.build[0], shares[n]].map((ms) => ms.toFixed(1))));
  return {
    "load, ms": frames.at(-1).end - frames[0].start - download,
    "before upload, ms": frames.find((frame) => frame.fraction > 0.9505).start - frames[0].start - download,
    "download, ms": download,
    "our time, ms": sum(shares.filter((_, n) => !frames[n].isDownloading)),
    frames: frames.length,
    "share of a frame, median ms": at(0.5, shares),
    "share, 95th percentile": at(0.95, shares),
    "share, most": at(1, shares),
    "longest wait for a frame, ms": at(1, frames.slice(1).map((frame, n) => frame.start - frames[n].start)),
    "frames over 12 ms, %": (100 * shares.filter((share) => share > 12).length) / frames.length,
  };
}

async function report(folder) {
  const browser = await launch();
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(folder, "index.html")).href);
  const times = await page.evaluate(async () => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
    const [opened, search] = [await painted(), document.getElementById("search")];
    search.value = "e";
    search.dispatchEvent(new Event("input"));
    return { "opening the report, ms": opened, "searching it, ms": (await painted()) - opened };
  });
  await browser.close();
  return times;
}

const site = mkdtempSync(join(tmpdir(), "modatlas-"));
console.log(modatlas("bundle", game, "--out", site).trim().split("\n").at(-1));
modatlas("report", game, "--out", join(site, "report"));
const host = await serve("probe", site);
const rows = [];
for (let run = 0; run < runs; run++) {
  const [alone, row] = [native(), await inBrowser(host)];
  const ratios = ["load", "before upload", "our time"].map((key) => [`${key} ÷ native`, row[`${key}, ms`] / alone]);
  rows.push({ "native, one thread, ms": alone, ...row, ...Object.fromEntries(ratios), ...(await report(join(site, "report"))) });
}
host.close();
rmSync(site, { recursive: true });
const median = (key) => [key, Number(at(0.5, rows.map((row) => row[key])).toFixed(2))];
console.table(Object.fromEntries(Object.keys(rows[0]).map(median)));

if (!process.env.FRAMES) {
  const brotli = (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } });
  const sizes = (program) => {
    const bytes = readFileSync(join(root, "target/web", program, "game_bg.wasm"));
    const mebibytes = ({ length }) => Number((length / 2 ** 20).toFixed(2));
    return { "wasm, MiB": mebibytes(bytes), gzip: mebibytes(gzipSync(bytes)), brotli: mebibytes(brotli(bytes)) };
  };
  console.table({ "Bevy alone": sizes("plain"), "the README's program": sizes("readme") });
}
