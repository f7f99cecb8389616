// The header, and showing what the address asks for.
/* global REPORT, Address, Cards, Detail, Model, Scrolling, fileCard, modTable, pageViewer, problemCard */
/* global element, text, link, badge, figure, counted, bytes, growingList */
"use strict";

(() => {
  const [view, tabs, filters] = ["view", "tabs", "filters"].map((id) => document.getElementById(id));
  const inputs = { q: document.getElementById("search"), mod: document.getElementById("layer"), show: document.getElementById("show") };

  function listSection(title, noun, className, makeCard) {
    const items = Model.lists[title.toLowerCase()];
    const make = (address) => {
      const found = items(address);
      if (found.length > 0) return [text("p", "count quiet", counted(Model.count(found), noun)), ...growingList(className, found, makeCard)];
      const showAll = items({}).length > 0 && link(Address.of({ section: address.section }), "Clear the filters");
      return [text("p", "empty", showAll ? [`No ${noun} matches. `, showAll] : `No ${noun}s.`)];
    };
    return { title, make, items, count: (address) => Model.count(items(address)) };
  }

  const sections = [
    listSection("Sprites", "name", "gallery", Cards.single),
    listSection("Overrides", "override", "comparisons", Cards.comparison),
    listSection("Conflicts", "conflict", "comparisons", Cards.comparison),
    listSection("Files", "file", "files", fileCard),
    { title: "Mods", make: modTable, count: () => REPORT.roster.mods.length },
    { title: "Pages", make: pageViewer, count: () => REPORT.pages.length },
    listSection("Problems", "problem", "problems", problemCard),
  ].map((section) => ({ ...section, id: section.title.toLowerCase() }));

  // A search goes along to the other sections, whose tabs say how much it finds there.
  function tab(section, current, { q, mod, show }) {
    const filter = { section: section.id, q, mod, show: section === current ? show : "" };
    return element("a", { href: Address.of(filter), ariaCurrent: section === current ? "page" : null },
      section.title, badge(figure(section.count(filter)), section.items?.(filter)[0]?.severity ?? ""));
  }

  function showSection(address) {
    const current = sections.find(({ id }) => id === address.section) ?? sections[0];
    for (const [key, input] of Object.entries(inputs)) if (input.value !== address[key]) input.value = address[key];
    filters.hidden = !current.items;
    inputs.show.hidden = current.id !== "sprites";
    tabs.replaceChildren(...sections.map((section) => tab(section, current, address)));
    const focused = document.activeElement.id;
    view.replaceChildren(...current.make(address));
    document.getElementById(focused)?.focus({ preventScroll: true });
    scrollTo(0, 0);
    view.querySelector(".marker:not([hidden])")?.scrollIntoView({ block: address.zoom ? "center" : "nearest", inline: "center" });
  }

  // Opening or closing a sprite leaves the list behind it where it is.
  let shownSection;
  function showAddress() {
    const [address, section] = [Address.read(), Address.ofSprite("")];
    if (section !== shownSection) showSection(address);
    shownSection = section;
    Detail.show(address);
    document.title = [address.sprite, REPORT.title, "modatlas report"].filter(Boolean).join(" · ");
  }

  const follow = () => Scrolling.keptAround(showAddress);

  const loaded = REPORT.roster.mods.filter(({ state }) => state === "loaded");
  const [packed, sources, reduced] = ["packed", "sources", "reduced"].map((show) => Model.lists.sprites({ show }).length);
  document.getElementById("title").textContent = REPORT.title;
  document.getElementById("figures").textContent = [counted(packed, "sprite"), sources > 0 && counted(sources, "source"),
    counted(loaded.length, "mod"), counted(REPORT.pages.length, "page"), `${bytes(Model.memory.total)} of texture memory`].filter(Boolean).join(" · ");
  if (reduced > 0) {
    const address = Address.of({ section: "sprites", show: "reduced" });
    document.getElementById("figures").append(" · ", link(address, `${counted(reduced, "sprite")} reduced`));
  }
  const ids = new Set([...Model.layers.map(({ id }) => id), ...REPORT.problems.map(({ mod }) => mod).filter(Boolean)]);
  inputs.mod.append(new Option("All mods", ""), ...[...ids].map((id) => new Option(Model.modLabel(id), id)));
  for (const [key, input] of Object.entries(inputs)) {
    input.oninput = () => {
      // A search is one step back, however many letters it has.
      const isFurtherLetter = key === "q" && Address.read().q !== "" && input.value !== "";
      if (isFurtherLetter) Address.replace({ q: input.value });
      else Address.push({ [key]: input.value });
      follow();
    };
  }
  addEventListener("hashchange", follow);
  follow();
})();
