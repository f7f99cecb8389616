// What each list holds under a filter. Every count on the page comes from here, and so matches its list.
/* global REPORT, place */
/* exported Model */
"use strict";

const Model = (() => {
  const { roster, pages, sprites, files, problems } = REPORT;
  const layers = [{ id: "base", name: "The base game", state: "loaded", authors: [], ...roster.base }, ...roster.mods];
  // Of several copies of a mod, the one that is used comes first.
  const layersById = new Map(layers.toReversed().map((layer) => [layer.id, layer]));
  const byName = new Map(sprites.map((sprite) => [sprite.name, sprite]));
  const owners = new Map(sprites.flatMap((sprite) => sprite.clips.map((clip) => [`${sprite.name}/${clip}`, sprite])));
  const modName = (id) => layersById.get(id)?.name ?? id;
  const modLabel = (id) => (id === "base" || modName(id) === id ? id : `${modName(id)} (${id})`);

  // An item is listed under each of its keys.
  function indexed(items, keysOf) {
    const index = new Map();
    for (const item of items) {
      for (const key of new Set(keysOf(item))) {
        if (!index.has(key)) index.set(key, []);
        index.get(key).push(item);
      }
    }
    return (key) => index.get(key) ?? [];
  }

  const spritesOf = (problem) => (problem.sprite === null ? [] : [problem.sprite, ...problem.other_sprites]);
  const problemsOf = indexed(problems, spritesOf);
  const isMod = (id) => id !== "base";
  const conflictNotes = (sprite) => problemsOf(sprite.name).filter(({ code }) => code === "override-conflict");
  const isConflict = (sprite) => sprite.contenders.filter(isMod).length > 1 || conflictNotes(sprite).length > 0;
  const modsInConflict = (sprite) => [...sprite.layers.filter(isMod), ...conflictNotes(sprite).map(({ mod }) => mod)];

  // Equal frames are stored once. Each cell is a place on a page, with every sprite that has a frame or a mask there.
  const cells = new Map();
  function addCells(places, user) {
    for (const [page, rect] of places) {
      const key = String([page, rect]);
      if (!cells.has(key)) cells.set(key, { page, rect, users: new Set() });
      cells.get(key).users.add(user);
    }
  }
  addCells(REPORT.placeholder, { label: "the placeholder for what is broken" });
  addCells(REPORT.white, { label: "the white texel for plain colours" });
  for (const sprite of sprites) addCells(sprite.places, { sprite, label: `${sprite.name}, from ${sprite.mod}` });
  for (const sprite of sprites) addCells(sprite.masks, { sprite, label: `the team mask of ${sprite.name}, from ${sprite.mod}` });
  const spritesIn = (cell) => [...cell.users].map(({ sprite }) => sprite).filter(Boolean);

  function sharersOf(sprite) {
    const own = new Set([...sprite.places, ...sprite.masks].map((place) => cells.get(String(place))));
    return [...new Set([...own].flatMap(spritesIn))].filter((other) => other !== sprite);
  }

  // In bytes. The layers' shares, less `repeated` and with `overhead`, come to the total.
  const sum = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
  const cellBytes = ({ page, rect }) => rect[2] * rect[3] * (pages[page].compression ? 1 : 4);
  const total = sum(pages.map((page) => page.bytes));
  const ofSprites = sum([...cells.values()].filter((cell) => spritesIn(cell).length > 0).map(cellBytes));
  const memory = { total, overhead: total - ofSprites, repeated: sum(layers.map((layer) => layer.texture_bytes)) - ofSprites };

  // As the command spells names, and without the backticks that a card leaves out.
  const plain = (words) => words.normalize("NFC").toLowerCase().replaceAll("\\", "/").replaceAll("`", "");

  // A path is found however it was printed: from a folder further up, or with a column after its line.
  function search(query) {
    const words = plain(query).replace(/(:\d+):\d+/g, "$1").split(/\s+/).filter(Boolean);
    // Nearly every path holds "images" or "png", so a plain word is not looked for in a sprite's.
    const mayBePath = /[./]/.test(plain(query));
    return ({ text, paths }) => words.every((word) => text.includes(word) ||
      (mayBePath && paths.some((path) => path.includes(word) || endsAsPathStarts(word, path))));
  }

  function endsAsPathStarts(word, path) {
    const tails = [...word.matchAll(/\/(?=[^/]+\/)/g)].map(({ index }) => word.slice(index + 1));
    return tails.some((tail) => path.startsWith(tail));
  }

  function searchable(items, modsOf, wordsOf) {
    const [ofMod, words] = [indexed(items, modsOf), new Map()];
    const cachedWords = (item) => words.get(item) ?? words.set(item, wordsOf(item)).get(item);
    return ({ q, mod }) => {
      const [found, matches] = [mod ? ofMod(mod) : items, q && search(q)];
      return matches ? found.filter((item) => matches(cachedWords(item))) : found;
    };
  }

  const spriteWords = ({ name, paths, steps }) =>
    ({ text: name, paths: [...paths, ...steps.map((step) => `/${place(step.file, step.line)}`)].map(plain) });
  const fileWords = ({ path, steps }) =>
    ({ text: plain([path, ...steps.flatMap(({ changes }) => changes.map(({ field }) => field))].join(" ")), paths: steps.map((step) => plain(`/${place(step.file, step.line)}`)) });
  function problemWords(problem) {
    const { severity, code, mod, path, file, line, message, hint } = problem;
    const words = [`${severity}: ${code}`, `${severity}[${code}]:`, modLabel(mod), path, place(file, line), message, hint];
    return { text: plain([...words, ...spritesOf(problem)].join(" ")), paths: [plain(place(path, line))] };
  }

  const SHOWN = new Map([
    ["packed", (sprite) => sprite.places.length > 0],
    ["sources", (sprite) => sprite.kind === "source"],
    ["reduced", (sprite) => sprite.resolution < 1],
  ]);
  const allSprites = searchable(sprites, (sprite) => [sprite.mod], spriteWords);
  const lists = {
    sprites: (filter) => allSprites(filter).filter(SHOWN.get(filter.show) ?? Boolean),
    overrides: searchable(sprites.filter((sprite) => sprite.contenders.length > 1), (sprite) => sprite.contenders.slice(1), spriteWords),
    conflicts: searchable(sprites.filter(isConflict), modsInConflict, spriteWords),
    files: searchable(files, (file) => file.steps.map(({ mod }) => mod), fileWords),
    problems: searchable(problems, (problem) => [problem.mod], problemWords),
  };
  // One problem can stand for many that are not listed.
  const count = (items) => sum(items.map((item) => item.count ?? 1));

  return { layers, layersById, byName, owners, cells, memory, lists, count, isConflict, modLabel, problemsOf, spritesOf, spritesIn, sharersOf };
})();
