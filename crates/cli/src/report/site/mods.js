// The Mods section.
/* global Address, Model, element, text, link, badge, figure, counted, bytes, percent */
/* exported modTable */
"use strict";

function modTable() {
  const COLUMNS = [
    { title: "Sprites", section: "sprites", show: "packed" },
    { title: "Sources", section: "sprites", show: "sources" },
    { title: "Overrides", section: "overrides" },
    { title: "Conflicts", section: "conflicts" },
    { title: "Problems", section: "problems" },
  ];
  const most = Model.layers.reduce((most, layer) => Math.max(most, layer.texture_bytes), 1);

  // On a phone the table has no head, and the style sheet puts each cell's title beside it.
  const cell = (title, ...content) => {
    const made = text("td", content[0] ? "number" : "number none", content[0] ? content : "–");
    made.dataset.title = title;
    return made;
  };
  const reduction = ({ mod, sprite_count, lowest_resolution }) => [
    link(Address.of({ section: "sprites", mod, show: "reduced" }), `${counted(sprite_count, "sprite")} reduced`),
    `, down to ${percent(lowest_resolution)}`];
  const row = (layer) => {
    const isUsedCopy = Model.layersById.get(layer.id) === layer;
    const countCell = ({ title, section, show }) => {
      const filter = { section, mod: layer.id, show };
      const count = isUsedCopy ? Model.count(Model.lists[section](filter)) : 0;
      return cell(title, count > 0 && link(Address.of(filter), figure(count)));
    };
    const bar = element("div");
    bar.style.width = `${(100 * layer.texture_bytes) / most}%`;
    const about = [layer.name !== layer.id && layer.id, layer.version, layer.authors.join(", ")];
    return element("tr", {},
      text("td", "about",
        element("p", {}, element("b", {}, layer.name), " ", text("span", "quiet", about.filter(Boolean).join(" · "))),
        [layer.description, layer.reason, layer.reduced && reduction(layer.reduced)].map((line) => line && text("p", "quiet", line))),
      text("td", "state", badge(layer.state)),
      COLUMNS.map(countCell),
      cell("Memory", layer.texture_bytes > 0 && bytes(layer.texture_bytes), text("div", "bar", bar)));
  };
  const heads = [...COLUMNS.map(({ title }) => title), "Texture memory"].map((title) => text("th", "number", title));
  const head = element("tr", {}, text("th", "", "In load order"), text("th", "", "State"), heads);
  const { overhead, repeated, total } = Model.memory;
  const footRow = (title, amount) =>
    element("tr", {}, element("td", { colSpan: COLUMNS.length + 2 }, title), text("td", "number", amount));
  const foot = element("tfoot", {},
    repeated > 0 && footRow("Pixels that count for several layers, but are stored once", `−${bytes(repeated)}`),
    footRow("Borders, free room and mip levels", bytes(overhead)),
    footRow("All pages", bytes(total)));
  return [element("table", {}, element("thead", {}, head), element("tbody", {}, Model.layers.map(row)), foot)];
}
