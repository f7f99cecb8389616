// The address holds the whole view, so that reloading, going back and sharing a link all work.
/* exported Address */
"use strict";

const Address = (() => {
  // Of the list or page behind, and of the sprite that is open in front of it.
  const SECTION_KEYS = ["q", "mod", "show", "page", "zoom", "mark"];
  const DETAIL_KEYS = ["sprite", "facing", "frame"];

  // Each part is text, which is empty if the address lacks it.
  function read() {
    const [section, ...query] = location.hash.slice(1).split("?");
    const parameters = new URLSearchParams(query.join("?"));
    const parts = [...SECTION_KEYS, ...DETAIL_KEYS].map((key) => [key, parameters.get(key) ?? ""]);
    return { section: section || "sprites", ...Object.fromEntries(parts) };
  }

  function of({ section, ...parts }) {
    const query = String(new URLSearchParams(Object.entries(parts).filter(([, value]) => (value ?? "") !== "")));
    return `#${section}${query && "?"}${query.replaceAll("%2F", "/")}`;
  }

  const changed = (changes) => of({ ...read(), ...changes });
  const ofSprite = (sprite) => changed({ sprite, facing: "", frame: "" });
  const go = (address) => (location.hash = address);
  // These two fire no event.
  const push = (changes) => history.pushState(null, "", changed(changes));
  // For small steps, such as a typed letter, that the back button should skip.
  const replace = (changes) => history.replaceState(history.state, "", changed(changes));

  // A typed address can hold anything.
  const number = (part, count) => (/^\d+$/.test(part) && +part < count ? +part : null);

  return { read, of, changed, ofSprite, go, push, replace, number };
})();
