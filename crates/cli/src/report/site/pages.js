// The Pages section: a small picture of the whole page, or tiles of it at actual size.
/* global REPORT, Address, Model, element, text, bytes, dimensions */
/* exported pageViewer */
"use strict";

function pageViewer(address) {
  // In screen pixels. A finger is wider than many sprites.
  const REACH = 12;
  const MOST_NAMED = 20;
  const { pages, tile_size: tileSize } = REPORT;
  const number = Address.number(address.page, pages.length) ?? 0;
  const page = pages[number];
  const size = [page.width, page.height * page.layers];
  const isActual = address.zoom === "actual";
  const cells = [...Model.cells.values()].filter((cell) => cell.page === number);
  const markedSprite = Model.byName.get(address.mark);

  function placed(made, rect) {
    ["left", "top", "width", "height"].forEach((side, at) => (made.style[side] = `${(100 * rect[at]) / size[at % 2]}%`));
    return made;
  }

  function tiles() {
    const [columns, rows] = size.map((side) => [...Array(Math.ceil(side / tileSize)).keys()]);
    return rows.map((row) => columns.map((column) => {
      const corner = [column * tileSize, row * tileSize];
      const tile = element("img", { loading: "lazy", decoding: "async", alt: "", src: `tile-${number}-${column}-${row}.png` });
      return placed(tile, [...corner, ...corner.map((start, axis) => Math.min(tileSize, size[axis] - start))]);
    }));
  }

  // The cell under the pointer, or else the nearest within reach.
  function cellAt({ clientX, clientY }) {
    const box = sheet.getBoundingClientRect();
    const scale = size[0] / box.width;
    const [x, y] = [(clientX - box.left) * scale, (clientY - box.top) * scale];
    let [found, least] = [undefined, REACH * scale];
    for (const cell of cells) {
      const [left, top, width, height] = cell.rect;
      const distance = Math.max(left - x, x - left - width, top - y, y - top - height, 0);
      if (distance < least) [found, least] = [cell, distance];
    }
    return found;
  }

  function describe({ users }) {
    const labels = [...users].slice(0, MOST_NAMED).map(({ label }) => label).join(" · ");
    return users.size > 1 ? `Shared by ${users.size}: ${labels}${users.size > MOST_NAMED ? " · …" : ""}` : labels;
  }

  function mark(cell) {
    marker.hidden = !cell;
    if (cell) placed(marker, cell.rect);
    status.textContent = cell ? describe(cell) : `${bytes(page.bytes)}. Point at a sprite to see its name, and click or tap to open it.`;
  }

  const [marker, status] = [text("div", "marker"), text("p", "status quiet")];
  const overview = () => placed(element("img", { decoding: "async", alt: "The page", src: `overview-${number}.png` }), [0, 0, ...size]);
  const sheet = text("div", isActual ? "sheet actual" : "sheet", isActual ? tiles() : overview(), marker);
  sheet.style.setProperty("--width", size[0]);
  sheet.style.setProperty("--height", size[1]);
  sheet.onpointermove = (event) => mark(cellAt(event));
  // A tap comes with no movement before it.
  sheet.onclick = (event) => {
    const cell = cellAt(event);
    mark(cell);
    // An open sprite links to the others that share its pixels.
    const sprites = cell ? Model.spritesIn(cell) : [];
    const opened = sprites.includes(markedSprite) ? markedSprite : sprites[0];
    if (opened) Address.go(Address.ofSprite(opened.name));
  };
  const marked = markedSprite && cells.find((cell) => String([cell.page, cell.rect]) === String(markedSprite.places[0]));
  mark(marked);

  const label = ({ group, width, height, layers, compression }, number) =>
    `Page ${number} · ${group} · ${dimensions([width, height])}${layers > 1 ? ` × ${layers}` : ""}` +
    (compression ? ` · ${compression.toUpperCase()}` : "");
  const choice = element("select", { id: "page", ariaLabel: "Page" }, pages.map((page, at) => new Option(label(page, at), at)));
  choice.value = number;
  choice.onchange = () => Address.go(Address.changed({ page: choice.value, mark: "" }));
  const actual = element("input", { id: "zoom", type: "checkbox", checked: isActual });
  actual.onchange = () => Address.go(Address.changed({ zoom: actual.checked ? "actual" : "" }));
  return [text("div", "controls", choice, element("label", {}, actual, " Actual size")), status, text("div", "viewer", sheet)];
}
