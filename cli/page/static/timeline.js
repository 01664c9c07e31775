// A lane for each target: its confidence, its lost stretches and the frames with a drawn box.

import { byId, clamp, fill, fractionOf } from "./dom.js";

const lanes = byId("lanes");
const theme = (name) => getComputedStyle(lanes).getPropertyValue(name);
let drawnFor = null;

export function showLanes(state, chosen) {
  fill(lanes, "lane-template", state.targets.length).forEach((lane, target) => {
    const [choose, canvas, remove] = lane.children;
    lane.style.setProperty("--colour", state.targets[target].colour);
    choose.textContent = `Target ${target}`;
    choose.ariaPressed = target === chosen;
    remove.ariaLabel = `Remove target ${target}`;
    if (state !== drawnFor) paint(canvas, state, state.targets[target]);
  });
  drawnFor = state;
}

export function showPosition(fraction) {
  lanes.style.setProperty("--position", fraction);
}

export function onLanes({ choose, remove, seek }) {
  const targetOf = (event) => [...lanes.children].indexOf(event.target.closest("li"));
  const scrub = (event) => {
    if (event.buttons !== 1 || !event.target.matches("canvas")) return;
    event.target.setPointerCapture(event.pointerId);
    choose(targetOf(event));
    seek(fractionOf(event, event.target)[0]);
  };
  lanes.addEventListener("pointerdown", scrub);
  lanes.addEventListener("pointermove", scrub);
  lanes.addEventListener("click", (event) => {
    if (event.target.matches(".choose")) choose(targetOf(event));
    if (event.target.matches(".remove")) remove(targetOf(event));
  });
  new ResizeObserver(() => {
    drawnFor?.targets.forEach((target, n) => paint(lanes.children[n].children[1], drawnFor, target));
  }).observe(lanes);
}

function paint(canvas, state, { confidence, lost, drawn, colour }) {
  const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
  const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
  const pen = canvas.getContext("2d");
  const bar = (bin, share) => {
    const [left, right] = [bin, bin + 1].map((edge) => Math.round((edge * width) / confidence.length));
    pen.fillRect(left, height * (1 - share), Math.max(right - left, 1), height * share);
  };

  // The worse goes on top, for on a narrow screen several bins share a pixel.
  pen.fillStyle = `color-mix(in srgb, ${colour} 45%, ${theme("--ground")})`;
  confidence.forEach((percent, bin) => percent >= state.doubtful_below && bar(bin, percent / 100));
  pen.fillStyle = theme("--doubtful");
  confidence.forEach((percent, bin) => {
    if (percent >= 0 && percent < state.doubtful_below) bar(bin, Math.max(percent / 100, 0.15));
  });
  pen.fillStyle = theme("--lost");
  lost.forEach((bin) => bar(bin, 1));

  const radius = height / 5;
  pen.fillStyle = theme("--text");
  for (const frame of drawn) {
    const middle = clamp(((frame + 0.5) / state.n_frames) * width, radius, width - radius);
    pen.setTransform(1, 1, -1, 1, middle, height / 2);
    pen.fillRect(-radius / 2, -radius / 2, radius, radius);
  }
}
