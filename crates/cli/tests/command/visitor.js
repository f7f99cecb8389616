// Uses the report as a person would, and logs what it saw.
"use strict";

(async () => {
  const seen = { errors: [], text: {}, injected: 0 };
  addEventListener("error", (event) => seen.errors.push(event.message));
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const middle = (canvas) => [...canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data];
  const until = async (holds) => {
    for (let frames = 0; !holds(); frames++) {
      if (frames > 2000) throw new Error(`never true: ${holds}`);
      await new Promise(requestAnimationFrame);
    }
  };
  const open = async (section) => {
    one(`nav a[href="#${section}"]`).click();
    await until(() => one("nav [aria-current]").hash === `#${section}`);
    seen.text[section] = one("main").textContent.slice(0, 2000);
    seen.injected += all('i, img[src="x"]').length;
  };

  try {
    seen.cardsAtFirst = all(".card").length;
    await until(() => (scrollTo(0, document.body.scrollHeight), one('.card[title="z/999"]')));
    seen.cardsAfterScrolling = all(".card").length;

    one("#search").value = "KNIGHT units";
    one("#search").dispatchEvent(new Event("input"));
    seen.found = all(".card").map((card) => card.title);
    one(".card").click();
    await until(() => one("dialog[open] canvas").dataset.frame);
    seen.knight = middle(one("dialog canvas"));
    seen.detail = one("dialog").textContent;
    one("dialog button").click();

    await open("conflicts");
    seen.versions = all("main figcaption").map((caption) => caption.textContent);
    seen.animation = [];
    for (const frame of ["0", "1", "0"]) {
      await until(() => one("main canvas").dataset.frame === frame);
      seen.animation.push(middle(one("main canvas")));
    }

    await open("pages");
    await one("main img").decode();
    const [, [x, y]] = REPORT.sprites.find(({ name }) => name === "flag").places[0];
    const { left, top } = one("main img").getBoundingClientRect();
    one("main img").dispatchEvent(new PointerEvent("pointermove", { clientX: left + x + 2, clientY: top + y + 2 }));
    seen.pointedAt = one("main .controls .quiet").textContent;

    for (const section of ["mods", "problems", "overrides", "sprites"]) await open(section);
  } catch (error) {
    seen.errors.push(String(error));
  }
  console.log(`SEEN ${JSON.stringify(seen)} END`);
})();
