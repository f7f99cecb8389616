// The cards of Sprites, Overrides and Conflicts.
/* global Address, Model, Pictures, element, text, link, badge, percent, wrapping */
/* exported Cards, spriteLink */
"use strict";

const Cards = (() => {
  const card = (sprite, ...children) =>
    element("a", { className: "card", title: sprite.name, href: Address.ofSprite(sprite.name) }, ...children);

  function nameLines({ name }) {
    const slash = name.lastIndexOf("/");
    return [text("span", "name", wrapping(name.slice(slash + 1))), text("span", "quiet", wrapping(name.slice(0, slash + 1)))];
  }

  const kindBadge = ({ kind }) => kind !== "sprite" && badge(kind);

  function single(sprite) {
    const modBadge = sprite.mod !== "base" && badge(wrapping(sprite.mod), "mod");
    const reducedBadge = sprite.resolution < 1 && badge(`reduced to ${percent(sprite.resolution)}`, "reduced");
    return card(sprite, Pictures.canvas(sprite.picture), nameLines(sprite), text("span", "tags", kindBadge(sprite), reducedBadge, modBadge));
  }

  // What one layer has for a sprite, in a few words.
  function role(sprite, id) {
    const steps = sprite.steps.filter((step) => step.mod === id);
    const kinds = [...new Set(steps.map((step) => step.kind))].join(" + ") || "repaint";
    const isLost = steps.length > 0 && steps.every((step) => step.status !== "applied");
    return isLost ? `${kinds}, ${steps.at(-1).status}` : kinds;
  }

  const version = (className, picture, title, remark) => text("figure", className, Pictures.canvas(picture),
    element("figcaption", {}, element("b", {}, wrapping(title)), element("span", {}, wrapping(remark))));

  // The sprite once each layer had loaded, and then as it ends up.
  function versions(sprite) {
    const earlier = new Map(sprite.earlier);
    const isResult = (id) => id === sprite.mod && sprite.contenders.includes(id);
    // Where mods don't compete, the result is all that there is to say of the last.
    const merged = !Model.isConflict(sprite) && isResult(sprite.layers.at(-1));
    const ids = sprite.layers.slice(0, merged ? -1 : undefined).filter((id) => id !== "base" || sprite.contenders.includes(id));
    const ofLayer = (id) => version("", isResult(id) ? sprite.picture : earlier.get(id), id, role(sprite, id));
    return text("div", "versions", ids.map(ofLayer), version("result", sprite.picture, "Result", `from ${sprite.mod}`));
  }

  const comparison = (sprite) =>
    card(sprite, text("span", "name", wrapping(sprite.name), " ", kindBadge(sprite)), versions(sprite));

  return { single, comparison, versions, kindBadge };
})();

// `reference` may be `layer:name`.
function spriteLink(reference) {
  const name = reference.slice(reference.indexOf(":") + 1);
  return Model.byName.has(name) ? link(Address.ofSprite(name), reference) : reference;
}
