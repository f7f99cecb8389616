// The open sprite: its frames, facings and clips, and how it came to be.
/* global Address, Cards, Model, Pictures, problemCard, spriteLink */
/* global element, text, link, badge, counted, percent, dimensions, place, wrapping, growingList */
/* exported Detail */
"use strict";

const Detail = (() => {
  const COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
  const dialog = document.getElementById("detail");
  const close = () => Address.go(Address.ofSprite(""));
  const part = (title, ...children) => element("section", {}, element("h3", {}, title), ...children);

  function facingName({ facings, first_facing }, facing) {
    const degrees = first_facing + (360 * facing) / facings;
    return COMPASS[degrees / 45] ?? `${+degrees.toFixed(1)}°`;
  }

  // The large picture, and the buttons that choose what it shows.
  function player(picture, address) {
    const [stage, frames] = [text("div", "stage"), element("div")];
    const length = picture.frames.length / picture.facings;
    let facing = Address.number(address.facing, picture.facings) ?? 0;
    let frame = Address.number(address.frame, length);
    // Under reduced motion it rests on a frame until Play is pressed.
    if (Pictures.plays(picture) && !Pictures.playsUnasked) frame ??= 0;

    const isChosen = (group, number) => number === (group === "facing" ? facing : frame);
    const choice = (group, number, label, shown) =>
      element("button", { className: "thumbnail", name: group, value: number, ariaPressed: String(isChosen(group, number)) },
        Pictures.canvas(picture, { size: "small", ...shown }), label);
    const listFrames = () => frames.replaceChildren(...growingList("thumbnails", [...Array(length).keys()], (number) =>
      choice("frame", number, String(number), { facing, frame: number })));
    const play = element("button", { name: "frame", value: "" }, "Play");
    const refresh = () => {
      const duration = picture.frames[facing * length + (frame ?? 0)][5];
      const about = frame !== null && [`Frame ${frame}`, duration && `${+duration.toFixed(1)} ms`].filter(Boolean).join(" · ");
      stage.replaceChildren(Pictures.canvas(picture, { size: "large", facing, frame, mayPlay: true }),
        text("div", "controls quiet", about, frame !== null && Pictures.plays(picture) && play));
      for (const button of choices.querySelectorAll("button")) button.ariaPressed = isChosen(button.name, +button.value);
    };

    const facings = growingList("thumbnails", [...Array(picture.facings).keys()], (number) =>
      choice("facing", number, facingName(picture, number), { facing: number, frame: 0 }));
    const choices = text("div", "choices", length > 1 && part("Frames", frames), picture.facings > 1 && part("Facings", facings));
    choices.onclick = stage.onclick = ({ target }) => {
      const button = target.closest("button");
      if (!button) return;
      if (button.name === "frame") frame = Address.number(button.value, length);
      else {
        facing = +button.value;
        listFrames();
      }
      Address.replace({ facing: facing || "", frame });
      refresh();
    };
    listFrames();
    refresh();
    return { stage, choices };
  }

  function clips(sprite) {
    const owner = Model.owners.get(sprite.name) ?? sprite;
    const thumbnail = (clip) => {
      const name = `${owner.name}/${clip}`;
      return element("a", { className: "thumbnail", href: Address.ofSprite(name), ariaCurrent: String(name === sprite.name) },
        Pictures.canvas(Model.byName.get(name)?.picture, { size: "small" }), element("span", {}, wrapping(clip)));
    };
    const title = owner === sprite ? "Clips" : ["Clips of ", spriteLink(owner.name)];
    return owner.clips.length > 0 && part(title, growingList("thumbnails", owner.clips, thumbnail));
  }

  // Its own clips are shown already.
  function sharers(sprite) {
    const familyOf = (member) => Model.owners.get(member.name) ?? member;
    const others = Model.sharersOf(sprite).filter((other) => familyOf(other) !== familyOf(sprite));
    return others.length > 0 && part("Shares pixels with", growingList("names sharers", others, ({ name }) => spriteLink(name)));
  }

  const step = (step) => text("div", "step",
    element("p", {}, badge(step.status), " ", element("b", {}, step.mod), ` ${step.kind}`),
    text("code", "quiet", place(step.file, step.line)),
    step.pages.map((page) => element("p", {}, "page ", element("code", {}, page.file), ` of ${page.mod}`)),
    step.sources.map((name) => element("p", {}, "from ", spriteLink(name))),
    step.edits.map((edit) => element("p", {}, "edit ", text("code", "edit", edit))));

  function facts({ name, mod, kind, picture, places, resolution, loaded_as: path }) {
    const about = [picture && dimensions(picture.size), picture && counted(picture.frames.length, "frame"),
      picture?.facings > 1 && counted(picture.facings, "facing"), `from ${Model.modLabel(mod)}`];
    const page = places[0]?.[0];
    return [text("p", "quiet", about.filter(Boolean).join(" · "),
      page !== undefined && [" · ", link(Address.of({ section: "pages", page, mark: name }), `page ${page}`)]),
    path && text("p", "quiet", `The game loads it as ${path}, in that file's size and layout.`),
    resolution < 1 && text("p", "quiet", `On its page it is reduced to ${percent(resolution)} a side.`),
    kind === "source" && text("p", "quiet", "It is on no page. Other sprites can be made from it, and a mod can replace it.")];
  }

  function body(sprite, address) {
    const { stage, choices } = sprite.picture ? player(sprite.picture, address) : {};
    const problems = Model.problemsOf(sprite.name);
    return [stage, text("div", "facts",
      facts(sprite),
      sprite.steps.map(step),
      sprite.contenders.length > 1 && part("Layer by layer", Cards.versions(sprite)),
      problems.length > 0 && part("Problems", growingList("problems", problems, problemCard)),
      clips(sprite),
      sharers(sprite),
      choices)];
  }

  function show(address) {
    if (!address.sprite) return dialog.close();
    const sprite = Model.byName.get(address.sprite);
    const title = element("h2", {}, wrapping(address.sprite), " ", sprite && Cards.kindBadge(sprite));
    dialog.replaceChildren(text("div", "heading", title, element("button", { onclick: close }, "Close")),
      text("div", "detail", sprite ? body(sprite, address) : text("p", "empty", "This report has no such name.")));
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  }

  dialog.addEventListener("click", ({ target }) => target === dialog && close());
  // The Escape key closes it without asking.
  dialog.addEventListener("close", () => !dialog.open && Address.read().sprite && close());
  return { show };
})();
