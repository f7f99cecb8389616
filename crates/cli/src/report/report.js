// The report's sections. Text from mods only ever becomes text nodes and plain attributes.
"use strict";

const { summary, roster, sprites, pages } = REPORT;
const [view, search, layer, detail] = ["view", "search", "layer", "detail"].map((id) => document.getElementById(id));
const byName = new Map(sprites.map((sprite) => [sprite.name, sprite]));
const overrides = sprites.filter((sprite) => sprite.contenders.length > 1);
const conflicts = overrides.filter((sprite) => sprite.contenders.filter((id) => id !== "base").length > 1);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

const text = (tag, className, ...children) => element(tag, { className }, ...children);
const badge = (word, kind = word) => text("span", `badge ${kind}`, word);
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const bytes = (count) => (count < 2 ** 20 ? `${(count / 1024).toFixed(1)} KiB` : `${(count / 2 ** 20).toFixed(1)} MiB`);
const dimensions = (size) => size.map((side) => +side.toFixed(2)).join(" × ");
const place = ({ file, line }) => (file ?? "") + (line ? `:${line}` : "");

function address(section, query) {
  const parameters = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#${section}${parameters && "?"}${parameters}`;
}

function matching(items, textOf, layersOf) {
  const words = search.value.normalize("NFC").toLowerCase().split(/\s+/);
  const id = layer.value;
  return items.filter((item) => (!id || layersOf(item).includes(id)) && words.every((word) => textOf(item).includes(word)));
}

// Adds items as the end of the list comes near, so that a long list costs no more than a short one.
function list(className, items, noun, make) {
  if (items.length === 0) return [text("p", "empty", `No ${noun}s.`)];
  const [holder, end] = [text("div", className), element("div")];
  const addMore = () => holder.append(...items.slice(holder.childElementCount, holder.childElementCount + 120).map(make));
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.at(-1).isIntersecting) return;
    addMore();
    // Observing afresh reports whether the end is still near.
    watcher.disconnect();
    if (holder.childElementCount < items.length) watcher.observe(end);
  }, { rootMargin: "600px" });
  addMore();
  watcher.observe(end);
  return [text("p", "quiet", counted(items.length, noun)), holder, end];
}

function card(sprite, ...children) {
  return element("button", { className: "card", title: sprite.name, onclick: () => showDetail(sprite) }, ...children);
}

function nameLines({ name }) {
  const slash = name.lastIndexOf("/");
  return [text("span", "", name.slice(slash + 1)), text("span", "quiet", name.slice(0, slash + 1) || "\u00a0")];
}

function versions(sprite) {
  const version = ([id, picture]) => element("figure", {}, Pictures.canvas(picture), element("figcaption", {}, id));
  const before = sprite.before.flatMap((earlier) => [version(earlier), text("span", "quiet", "→")]);
  return text("div", "versions", before, version([sprite.contenders.at(-1), sprite.picture]));
}

function showDetail(sprite) {
  const step = (step) => text("div", "step",
    element("p", {}, badge(step.status), " ", element("b", {}, step.mod), ` ${step.kind}`),
    text("code", "quiet", place(step)),
    step.pages.map((page) => element("p", {}, "page ", element("code", {}, page.file), ` of ${page.mod}`)),
    step.sources.map((name) => element("p", {}, "from ", spriteLink(name))),
    step.edits.map((edit) => element("p", {}, element("code", {}, edit))));
  const facts = [sprite.picture && dimensions(sprite.picture.size), counted(sprite.places.length, "frame"),
    `page ${sprite.places[0][0]}`, `from ${sprite.mod}`];
  detail.replaceChildren(text("div", "detail", Pictures.canvas(sprite.picture, true), text("div", "facts",
    text("div", "controls", element("h2", {}, sprite.name), element("button", { onclick: () => detail.close() }, "Close")),
    text("p", "quiet", facts.filter(Boolean).join(" · ")),
    sprite.before.length > 0 && versions(sprite),
    sprite.steps.map(step))));
  if (!detail.open) detail.showModal();
}

function spriteLink(name) {
  if (!byName.has(name)) return name;
  const onclick = (event) => {
    event.preventDefault();
    showDetail(byName.get(name));
  };
  return element("a", { href: address("sprites", { q: name }), onclick }, name);
}

function gallery() {
  const shown = matching(sprites, (sprite) => sprite.name, (sprite) => [sprite.mod]);
  return list("gallery", shown, "sprite", (sprite) => card(sprite, Pictures.canvas(sprite.picture), nameLines(sprite)));
}

function comparisons(items, noun) {
  const shown = matching(items, (sprite) => sprite.name, (sprite) => sprite.contenders);
  return list("comparisons", shown, noun, (sprite) => card(sprite, nameLines(sprite), versions(sprite)));
}

function modTable() {
  const layers = [{ id: "base", name: "The base game", state: "loaded", authors: [], ...roster.base }, ...roster.mods];
  const most = layers.reduce((most, entry) => Math.max(most, entry.texture_bytes), 1);
  const row = (entry) => {
    const link = (section, count) =>
      text("td", "number", count ? element("a", { href: address(section, { mod: entry.id }) }, figure(count)) : "–");
    const bar = element("div");
    bar.style.width = `${(100 * entry.texture_bytes) / most}%`;
    const about = [entry.name !== entry.id && entry.id, entry.version, entry.authors.join(", ")];
    return element("tr", {},
      element("td", {},
        element("p", {}, element("b", {}, entry.name), " ", text("span", "quiet", about.filter(Boolean).join(" · "))),
        [entry.description, entry.reason].map((line) => line && text("p", "quiet", line))),
      element("td", {}, badge(entry.state)),
      link("sprites", entry.sprite_count),
      link("overrides", entry.overrides.length),
      text("td", "number", entry.texture_bytes ? bytes(entry.texture_bytes) : "–"),
      element("td", {}, text("div", "bar", bar)));
  };
  const heads = ["Sprites", "Overrides", "Texture memory"].map((head) => text("th", "number", head));
  const head = element("tr", {}, text("th", "", "In load order"), text("th", "", "State"), heads, element("th"));
  return [element("table", {}, head, layers.map(row))];
}

function pageViewer() {
  const label = (page, number) =>
    `Page ${number} · ${page.group} · ${dimensions([page.width, page.height])}${page.layers > 1 ? ` × ${page.layers}` : ""}`;
  const choice = element("select", { ariaLabel: "Page" }, pages.map((page, number) => new Option(label(page, number), number)));
  const [image, marker, status] = [element("img", { alt: "The page" }), text("div", "marker"), text("span", "quiet")];
  const viewer = text("div", "viewer", text("div", "sheet", image, marker));
  const actual = element("input", { type: "checkbox", onchange: () => viewer.classList.toggle("actual", actual.checked) });
  let pointed;

  const point = (sprite, rect) => {
    pointed = sprite;
    marker.hidden = !sprite;
    status.textContent = sprite
      ? `${sprite.name}, from ${sprite.mod}`
      : `${bytes(pages[choice.value].bytes)}. Point at a sprite to see its name.`;
    const whole = [image.naturalWidth, image.naturalHeight];
    rect?.forEach((length, at) => (marker.style[["left", "top", "width", "height"][at]] = `${(100 * length) / whole[at % 2]}%`));
  };
  image.onpointermove = ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX, offsetY].map((offset) => (offset * image.naturalWidth) / image.width);
    const isHit = ([page, [left, top, width, height]]) =>
      page === choice.selectedIndex && x >= left && x < left + width && y >= top && y < top + height;
    const sprite = sprites.find((sprite) => sprite.places.some(isHit));
    point(sprite, sprite?.places.find(isHit)[1]);
  };
  image.onclick = () => pointed && showDetail(pointed);
  choice.onchange = () => {
    image.src = pages[choice.value].file;
    point();
  };
  choice.onchange();
  return [text("div", "controls", choice, element("label", {}, actual, " Actual size"), status), viewer];
}

function problemList() {
  const textOf = (it) => [it.severity, it.code, it.file, it.sprite, it.message].join(" ").toLowerCase();
  return list("problems", matching(summary.problems, textOf, (problem) => [problem.mod]), "problem", (problem) =>
    text("article", `problem ${problem.severity}`,
      text("div", "controls", badge(problem.code, problem.severity), problem.mod && element("b", {}, problem.mod),
        problem.file && text("code", "quiet", place(problem)), problem.sprite && spriteLink(problem.sprite)),
      element("p", {}, problem.message),
      text("p", "quiet", `Help: ${problem.hint}`)));
}

const sections = [
  { title: "Sprites", count: sprites.length, filters: true, make: gallery },
  { title: "Overrides", count: overrides.length, filters: true, make: () => comparisons(overrides, "override") },
  { title: "Conflicts", count: conflicts.length, filters: true, make: () => comparisons(conflicts, "conflict") },
  { title: "Mods", count: roster.mods.length, make: modTable },
  { title: "Pages", count: pages.length, make: pageViewer },
  { title: "Problems", count: summary.problems.length, kind: summary.problems[0]?.severity, filters: true, make: problemList },
].map((section) => ({ ...section, id: section.title.toLowerCase() }));
let current;

function render() {
  view.replaceChildren(...current.make());
  scrollTo(0, 0);
}

// The address holds the section and the filters, so that any view can be linked to.
function follow() {
  const [id, query] = location.hash.slice(1).split("?");
  const parameters = new URLSearchParams(query);
  current = sections.find((section) => section.id === id) ?? sections[0];
  search.value = parameters.get("q") ?? "";
  layer.value = parameters.get("mod") ?? "";
  document.getElementById("filters").hidden = !current.filters;
  document.getElementById("tabs").replaceChildren(...sections.map((section) =>
    element("a", { href: `#${section.id}`, ariaCurrent: section === current ? "page" : null },
      section.title, badge(figure(section.count), section.kind ?? ""))));
  detail.close();
  render();
}

document.title = `${REPORT.title} · modatlas report`;
document.getElementById("title").textContent = REPORT.title;
document.getElementById("figures").textContent = [counted(sprites.length, "sprite"), counted(summary.mods.length, "mod"),
  counted(pages.length, "page"), `${bytes(summary.page_bytes)} of texture memory`].join(" · ");
const ids = new Set(["base", ...roster.mods.map((entry) => entry.id)]);
layer.append(new Option("All mods", ""), ...[...ids].map((id) => new Option(id, id)));
search.oninput = layer.onchange = () => {
  history.replaceState(null, "", address(current.id, { q: search.value, mod: layer.value }));
  render();
};
detail.onclick = (event) => event.target === detail && detail.close();
addEventListener("hashchange", follow);
follow();
