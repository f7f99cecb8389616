// What each list holds under a filter. Every count on the page comes from here, and so matches its list.
"use strict";

const Model = (() => {
  const { roster, sprites, problems } = REPORT;
  const layers = [{ id: "base", name: "The base game", state: "loaded", authors: [], ...roster.base }, ...roster.mods];
  // Of several copies of a mod, the one that is used comes first.
  const layersById = new Map(layers.toReversed().map((layer) => [layer.id, layer]));
  const byName = new Map(sprites.map((sprite) => [sprite.name, sprite]));
  const owners = new Map(sprites.flatMap((sprite) => sprite.clips.map((clip) => [`${sprite.name}/${clip}`, sprite])));

  const isMod = (id) => id !== "base";
  const isConflict = (sprite) => sprite.contenders.filter(isMod).length > 1;
  const isPacked = (sprite) => sprite.places.length > 0;
  const overrides = sprites.filter((sprite) => sprite.contenders.length > 1);
  const conflicts = overrides.filter(isConflict);
  const modName = (id) => layersById.get(id)?.name ?? id;
  const modLabel = (id) => (id === "base" || modName(id) === id ? id : `${modName(id)} (${id})`);

  // As the command spells names.
  const plain = (words) => words.normalize("NFC").toLowerCase().replaceAll("\\", "/");

  function matching(items, { q = "", mod = "" }, textOf, modsOf) {
    const words = plain(q).split(/\s+/).filter(Boolean);
    return items.filter((item) => (!mod || modsOf(item).includes(mod)) && words.every((word) => textOf(item).includes(word)));
  }

  const nameOf = (sprite) => sprite.name;
  const wordsOf = (it) => plain([it.severity, it.code, modLabel(it.mod), it.path, it.sprite, it.message].join(" "));
  const lists = {
    sprites: (filter) => matching(sprites, filter, nameOf, (sprite) => [sprite.mod])
      .filter((sprite) => !filter.show || (filter.show === "packed" ? isPacked(sprite) : sprite.kind === "source")),
    overrides: (filter) => matching(overrides, filter, nameOf, (sprite) => sprite.contenders.slice(1)),
    conflicts: (filter) => matching(conflicts, filter, nameOf, (sprite) => sprite.layers.filter(isMod)),
    problems: (filter) => matching(problems, filter, wordsOf, (problem) => [problem.mod]),
  };
  // One problem can stand for many that are not listed.
  const count = (items) => items.reduce((sum, item) => sum + (item.count ?? 1), 0);

  return { layers, layersById, byName, owners, lists, count, isConflict, modLabel };
})();
