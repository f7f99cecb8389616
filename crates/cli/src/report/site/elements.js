// Making elements. Text from mods only ever becomes text nodes and plain attributes.
/* exported element, text, link, badge, figure, counted, bytes, percent, dimensions, place, wrapping, growingList, listLengths, growListsTo */
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

const text = (tag, className, ...children) => element(tag, { className }, ...children);
const link = (href, ...children) => element("a", { href }, ...children);
const badge = (word, kind = word) => text("span", `badge ${kind}`, word);
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const bytes = (count) => (count < 1024 ? `${count} B` : count < 2 ** 20 ? `${(count / 1024).toFixed(1)} KiB` : `${(count / 2 ** 20).toFixed(1)} MiB`);
const percent = (share) => `${Math.min(Math.max(1, Math.round(100 * share)), 99)}%`;
const dimensions = (size) => size.map((side) => +side.toFixed(2)).join(" × ");
const place = (...parts) => parts.filter(Boolean).join(":");

// Any part of a name may be the one that differs, so none is cut off. It wraps, if it can between words.
const wrapping = (name) => name.split(/(?<=[/_.-])/).map((word) => [word, element("wbr")]);

// For each growing list, what adds more of its items. That returns whether there were any.
const growers = new WeakMap();

// Adds items as the end of the list comes near, so that a long list costs no more than a short one.
function growingList(className, items, make) {
  const [holder, end] = [text("div", `${className} growing`), text("div", "end")];
  const addMore = () => {
    const more = items.slice(holder.childElementCount, holder.childElementCount + 120);
    holder.append(...more.map(make));
    return more.length > 0;
  };
  growers.set(holder, addMore);
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.at(-1).isIntersecting) return;
    addMore();
    // Observing afresh reports whether the end is still near.
    watcher.disconnect();
    if (holder.childElementCount < items.length) watcher.observe(end);
  }, { rootMargin: "600px" });
  addMore();
  if (holder.childElementCount < items.length) watcher.observe(end);
  return [holder, end];
}

const listLengths = () => [...document.querySelectorAll(".growing")].map((holder) => holder.childElementCount);

function growListsTo(lengths) {
  document.querySelectorAll(".growing").forEach((holder, at) => {
    while (holder.childElementCount < lengths[at] && growers.get(holder)());
  });
}
