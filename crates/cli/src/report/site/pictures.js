// Draws sprites on canvases, and plays them. Only canvases near the screen hold pixels.
/* global element, text */
/* exported Pictures */
"use strict";

const Pictures = (() => {
  // As in the style sheet.
  const SIDES = { small: 64, medium: 120, large: 320 };
  const pages = new Map();
  const states = new WeakMap();
  const playing = new Set();
  const playsUnasked = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  let isTicking = false;

  function page(number) {
    if (!pages.has(number)) {
      const image = new Image();
      pages.set(number, new Promise((resolve) => image.addEventListener("load", () => resolve(image))));
      image.src = `preview-${number}.png`;
    }
    return pages.get(number);
  }

  // The numbers of one facing's frames.
  function framesOf({ frames, facings }, facing) {
    const length = frames.length / facings;
    return Array.from({ length }, (_, at) => facing * length + at);
  }

  const plays = ({ frames, facings }) => frames.length > facings && frames[0][5] !== null;

  // Each frame's number and the time at which it ends, over one cycle. A sprite that plays once
  // rests on its last frame for a moment, and then starts again.
  function timeline({ frames, play }, order) {
    const cycle = play === "PingPong" ? order.concat(order.slice(1, -1).reverse()) : order;
    let end = 0;
    const entries = cycle.map((number) => ({ number, end: (end += frames[number][5]) }));
    if (play === "Once") entries.at(-1).end += 800;
    return entries;
  }

  async function draw(canvas, number) {
    const state = states.get(canvas);
    state.number = number;
    const { size, anchor, frames } = state.picture;
    const [pageNumber, [x, y, width, height], [left, top], pixels, frameSize] = frames[number];
    const image = await page(pageNumber);
    if (state.number !== number) return;

    const side = Math.round(state.side * devicePixelRatio);
    const fit = side / Math.max(...size);
    const zoom = fit >= 1 ? Math.floor(fit) : fit;
    const scale = [0, 1].map((axis) => (zoom * frameSize[axis]) / pixels[axis]);
    // Frames of different sizes align on the anchor, whose y points up.
    const share = [0.5 + anchor[0], 0.5 - anchor[1]];
    const corner = [0, 1].map((axis) =>
      Math.round((side - size[axis] * zoom) / 2 + (size[axis] - frameSize[axis]) * zoom * share[axis]));
    canvas.width = canvas.height = side;
    const context = canvas.getContext("2d");
    context.imageSmoothingEnabled = scale[0] < 1;
    context.imageSmoothingQuality = "high";
    context.drawImage(image, x, y, width, height,
      corner[0] + left * scale[0], corner[1] + top * scale[1], width * scale[0], height * scale[1]);
    canvas.dataset.frame = number;
  }

  function tick(now) {
    for (const canvas of playing) {
      const state = states.get(canvas);
      const time = now % state.timeline.at(-1).end;
      const number = state.timeline.find(({ end }) => time < end)?.number ?? state.order[0];
      if (!canvas.isConnected) playing.delete(canvas);
      else if (number !== state.number) draw(canvas, number);
    }
    isTicking = playing.size > 0;
    if (isTicking) requestAnimationFrame(tick);
  }

  const watcher = new IntersectionObserver((entries) => {
    for (const { target: canvas, isIntersecting } of entries) {
      const state = states.get(canvas);
      if (isIntersecting) {
        draw(canvas, state.order[0]);
        if (state.mayPlay && state.order.length > 1 && plays(state.picture)) {
          state.timeline ??= timeline(state.picture, state.order);
          playing.add(canvas);
        }
      } else {
        playing.delete(canvas);
        state.number = null;
        canvas.width = canvas.height = 0;
      }
    }
    if (!isTicking) tick(performance.now());
  }, { rootMargin: "400px" });

  // It plays one facing, unless `frame` chooses one of that facing's frames.
  function canvas(picture, { size = "medium", facing = 0, frame = null, mayPlay = playsUnasked } = {}) {
    if (!picture) return text("span", `picture missing ${size}`, "no picture");
    const canvas = element("canvas", { className: `picture ${size}`, width: 0, height: 0 });
    const order = frame === null ? framesOf(picture, facing) : [(facing * picture.frames.length) / picture.facings + frame];
    states.set(canvas, { picture, order, mayPlay, side: SIDES[size], number: null });
    watcher.observe(canvas);
    return canvas;
  }

  return { canvas, plays, playsUnasked };
})();
