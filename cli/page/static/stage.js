// The picture, its boxes, and dragging on it. Boxes are [x, y, w, h] in the video's own pixels.

import { byId, clamp, fill, fractionOf } from "./dom.js";

const LEAST_DRAG = 4; // Screen pixels. Anything less is a click.
const stage = byId("stage");
const sketch = byId("sketch");
let size = [1, 1];
let shownBoxes = [];

export function setSize(width, height) {
  size = [width, height];
  stage.style.setProperty("--aspect", width / height);
}

export const screenWidth = () => stage.getBoundingClientRect().width * devicePixelRatio;

export function showPicture(frame) {
  const canvas = byId("picture");
  [canvas.width, canvas.height] = [frame.picture.width, frame.picture.height];
  canvas.getContext("bitmaprenderer").transferFromImageBitmap(frame.picture);
  canvas.dataset.frame = frame.number;
}

export function showBoxes(frame, targets, chosen, isDrawing) {
  shownBoxes = frame.boxes;
  stage.classList.toggle("drawing", isDrawing);
  fill(byId("boxes"), "box-template", targets.length).forEach((element, target) => {
    const found = frame.boxes[target];
    element.hidden = !found;
    if (!found) return;
    place(element, found.box, targets[target].colour);
    element.classList.toggle("lost", found.lost);
    element.classList.toggle("chosen", target === chosen);
    element.classList.toggle("at-top", found.box[1] < 0.08 * size[1]);
    const isDrawn = targets[target].drawn.includes(frame.number);
    const verdict = found.lost ? "lost" : found.confidence.toFixed(2);
    element.firstElementChild.textContent = `${target} · ${isDrawn ? "drawn" : verdict}`;
  });
}

/**
 * `begin(target, event)` hears of a press, on a target's box or on none, and returns
 * `{ colour, end(box) }`.
 */
export function onDrag(begin) {
  stage.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    const pressed = down.shiftKey ? null : down.target.closest("#boxes .box");
    const target = pressed ? [...pressed.parentElement.children].indexOf(pressed) : null;
    const { colour, end } = begin(target, down);
    const boxAt = shaper(down, pressed && shownBoxes[target].box);
    const drag = new AbortController();
    const listen = (type, listener) => stage.addEventListener(type, listener, { signal: drag.signal });
    let box = null;

    stage.setPointerCapture(down.pointerId);
    listen("pointermove", (move) => {
      if (!box && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < LEAST_DRAG) return;
      box = boxAt(pointOf(move));
      place(sketch, box, colour);
      sketch.hidden = false;
      pressed?.style.setProperty("opacity", 0.3);
    });
    listen("pointercancel", () => (box = null));
    listen("lostpointercapture", async () => {
      drag.abort();
      if (box) await end(box);
      sketch.hidden = true;
      pressed?.style.removeProperty("opacity");
    });
  });
}

/** The box for each place of the pointer: a new one, or an old one moved or pulled by a corner. */
function shaper(down, old) {
  let [fromX, fromY] = pointOf(down);
  if (old) {
    const [x, y, w, h] = old;
    const corner = down.target.dataset.corner;
    if (!corner) return ([toX, toY]) => [x + toX - fromX, y + toY - fromY, w, h].map(Math.round);
    [fromX, fromY] = [[x + w, y + h], [x, y + h], [x, y], [x + w, y]][corner];
  }
  return (to) => {
    const [x0, y0, x1, y1] = [fromX, fromY, ...to].map(Math.round);
    return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  };
}

function pointOf(event) {
  return fractionOf(event, stage).map((fraction, axis) => clamp(fraction, 0, 1) * size[axis]);
}

function place(element, box, colour) {
  const [left, top, width, height] = box.map((value, n) => `${(100 * value) / size[n % 2]}%`);
  Object.assign(element.style, { left, top, width, height });
  element.style.setProperty("--colour", colour);
}
