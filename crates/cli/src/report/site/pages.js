// The Pages section: a small picture of the whole page, or tiles of it at actual size.
"use strict";

function pageViewer(address) {
  // In screen pixels. A finger is wider than many sprites.
  const REACH = 12;
  const { pages, sprites, tile_size: tileSize } = REPORT;
  const number = Address.number(address.page, pages.length) ?? 0;
  const page = pages[number];
  const size = [page.width, page.height * page.layers];
  const isActual = address.zoom === "actual";
  const frames = sprites.flatMap((sprite) =>
    sprite.places.filter(([page]) => page === number).map(([, rect]) => ({ sprite, rect })));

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

  // The frame under the pointer, or else the nearest within reach.
  function frameAt({ clientX, clientY }) {
    const box = sheet.getBoundingClientRect();
    const scale = size[0] / box.width;
    const [x, y] = [(clientX - box.left) * scale, (clientY - box.top) * scale];
    let [found, least] = [undefined, REACH * scale];
    for (const frame of frames) {
      const [left, top, width, height] = frame.rect;
      const distance = Math.max(left - x, x - left - width, top - y, y - top - height, 0);
      if (distance < least) [found, least] = [frame, distance];
    }
    return found;
  }

  function mark(frame) {
    marker.hidden = !frame;
    if (frame) placed(marker, frame.rect);
    status.textContent = frame
      ? `${frame.sprite.name}, from ${frame.sprite.mod}`
      : `${bytes(page.bytes)}. Point at a sprite to see its name, and click or tap to open it.`;
  }

  const [marker, status] = [text("div", "marker"), text("p", "status quiet")];
  const overview = () => placed(element("img", { decoding: "async", alt: "The page", src: `overview-${number}.png` }), [0, 0, ...size]);
  const sheet = text("div", isActual ? "sheet actual" : "sheet", isActual ? tiles() : overview(), marker);
  sheet.style.setProperty("--width", size[0]);
  sheet.style.setProperty("--height", size[1]);
  sheet.onpointermove = (event) => mark(frameAt(event));
  // A tap comes with no movement before it.
  sheet.onclick = (event) => {
    const frame = frameAt(event);
    mark(frame);
    if (frame) Address.go(Address.ofSprite(frame.sprite.name));
  };
  const marked = frames.find(({ sprite }) => sprite.name === address.mark);
  mark(marked);
  if (marked) requestAnimationFrame(() => marker.scrollIntoView({ block: isActual ? "center" : "nearest", inline: "center" }));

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
