// What the page shows, and what each control does. The work itself is all on the server.

import { call, download, fetchFrame, Refusal } from "./api.js";
import { byId, clamp } from "./dom.js";
import * as stage from "./stage.js";
import * as timeline from "./timeline.js";

// Watching takes the tracker's cores, so it is done sparingly and at a modest size.
const WATCH_EVERY = 200;
const WATCH_REST = 3; // times as long as the last look took
const WATCH_WIDTH = 480;

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let state = await call("GET", "state");
let shown = { number: 0, time: 0, boxes: [] };
let wanted = clamp(Number.parseInt(location.hash.slice(1)) || 0, 0, state.n_frames - 1);
let chosen = 0;
let tool = null; // "add" or "redraw", for the next drag
let motion = null; // "play" or "watch", while the frame changes by itself
let notice = null; // { text, isProblem }, until the user's next action
let isLoading = false;
let isPolling = false;
let edits = Promise.resolve();

// Showing

function render() {
  const { targets } = state;
  chosen = clamp(chosen, 0, Math.max(targets.length - 1, 0));
  stage.showBoxes(shown, targets, chosen, tool !== null);
  timeline.showLanes(state, chosen);
  timeline.showPosition((wanted + 0.5) / state.n_frames);

  byId("scrub").value = wanted;
  if (document.activeElement !== byId("number")) byId("number").value = shown.number;
  byId("clock").textContent = `of ${state.n_frames - 1} · ${clock(shown.time)}`;
  byId("play").textContent = motion === "play" ? "Pause" : "Play";
  byId("track").textContent = state.is_tracking ? "Stop" : "Track";
  const pressed = { add: tool === "add", redraw: tool === "redraw", watch: motion === "watch" };
  for (const [id, isPressed] of Object.entries(pressed)) byId(id).ariaPressed = isPressed;
  const enabled = {
    undo: state.can_undo,
    redo: state.can_redo,
    export: targets.length,
    redraw: targets.length,
    doubt: targets.length,
    erase: targets[chosen]?.drawn.includes(shown.number),
    watch: state.is_tracking,
    track: state.is_tracking || state.n_due,
  };
  for (const [id, isEnabled] of Object.entries(enabled)) byId(id).disabled = !isEnabled;

  byId("status").textContent = notice?.text ?? state.problem ?? advice();
  byId("status").classList.toggle("problem", notice ? notice.isProblem : Boolean(state.problem));
}

function advice() {
  if (tool === "redraw") return `Drag a box round target ${chosen} in this frame.`;
  if (tool === "add" || !state.targets.length) return "Go to any frame, and drag a box round an object.";
  if (state.is_tracking) return `Tracking: ${state.n_due.toLocaleString("en")} frames to go.`;
  if (state.n_due) return "Press Track, or drag a box round another object.";
  return "All tracked and saved. Move, resize or redraw a box to correct it.";
}

function clock(seconds) {
  const hundredths = Math.round(Math.max(seconds, 0) * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

function say(text, isProblem = false) {
  notice = { text, isProblem };
  render();
}

function show(frame) {
  shown = frame;
  stage.showPicture(frame);
  render();
}

// Moving through the video

/** One request at a time, so a fast scrub skips frames and ends on the one asked for last. */
async function seek(number) {
  motion = null;
  wanted = clamp(Math.round(number), 0, state.n_frames - 1);
  render();
  if (isLoading) return;
  isLoading = true;
  try {
    for (let asked = null; asked !== wanted && !motion; ) {
      asked = wanted;
      const frame = await fetchFrame(asked, stage.screenWidth());
      // A drag has asked for the frame under it, which must stay.
      if (!motion && (asked === wanted || wanted !== shown.number)) show(frame);
    }
    history.replaceState(null, "", `#${shown.number}`);
  } finally {
    isLoading = false;
  }
}

function seekTyped({ target }) {
  const number = target.valueAsNumber || 0;
  target.blur();
  seek(number);
}

async function play() {
  if (motion === "play") return seek(shown.number);
  motion = "play";
  let last = shown;
  let dueAt = performance.now();
  for (let number = (shown.number + 1) % state.n_frames; number < state.n_frames; number++) {
    const frame = await fetchFrame(number, stage.screenWidth());
    dueAt = Math.max(dueAt + 1000 * (frame.time - last.time), performance.now());
    await sleep(dueAt - performance.now());
    if (motion !== "play" || shown !== last) return;
    wanted = number;
    show((last = frame));
  }
  await seek(shown.number);
}

async function jumpToDoubt(back) {
  const doubt = await call("GET", `frames/${wanted}/doubt?back=${back}`);
  if (!doubt) return say(`No doubtful frame ${back ? "before" : "after"} this one.`);
  chosen = doubt[1];
  await seek(doubt[0]);
}

// Changing the work

/** Requests that return the state take turns, so that an older answer never replaces a newer. */
function update(method, path, body) {
  const done = edits.then(async () => {
    const next = await call(method, path, body);
    const frame = shown;
    if (motion !== "watch" || !next.is_tracking) {
      frame.boxes = await call("GET", `frames/${frame.number}/boxes`);
    }
    state = next;
    render();
  });
  edits = done.catch(() => {});
  return done;
}

async function edit(method, path, body) {
  await update(method, path, body);
  poll();
}

async function poll() {
  if (isPolling) return;
  isPolling = true;
  try {
    for (let took = 0; state.is_tracking; ) {
      await sleep(Math.max(WATCH_EVERY, WATCH_REST * took));
      const start = performance.now();
      const frame = motion === "watch" && (await fetchFrame("latest", WATCH_WIDTH));
      if (frame && motion === "watch") {
        wanted = frame.number;
        show(frame);
      }
      await update("GET", "state");
      took = Math.min(performance.now() - start, 500);
    }
  } finally {
    isPolling = false;
  }
  if (motion === "watch") await seek(shown.number);
}

function trackOrStop() {
  if (state.is_tracking) return edit("POST", "stop");
  motion = "watch";
  return edit("POST", "start");
}

function toggleTool(name) {
  tool = tool === name ? null : name;
  render();
}

function choose(target) {
  chosen = target;
  render();
}

async function exportAs(format) {
  byId("formats").hidePopover();
  say(format === "video" ? "Writing the video…" : "Exporting…");
  const isPartial = state.n_due > 0;
  const name = await download(format);
  say(`Exported ${name}${isPartial ? ", though tracking is not finished" : ""}.`);
}

// Controls

const actions = {
  undo: () => edit("POST", "undo"),
  redo: () => edit("POST", "redo"),
  play,
  back: (event) => seek(wanted - (event.shiftKey ? 10 : 1)),
  on: (event) => seek(wanted + (event.shiftKey ? 10 : 1)),
  add: () => toggleTool("add"),
  redraw: () => toggleTool("redraw"),
  erase: () => edit("DELETE", `targets/${chosen}/${shown.number}`),
  doubt: (event) => jumpToDoubt(event.shiftKey),
  watch: () => (motion === "watch" ? seek(shown.number) : ((motion = "watch"), render())),
  track: trackOrStop,
};
const KEYS = {
  " ": "play",
  arrowleft: "back",
  arrowright: "on",
  n: "add",
  r: "redraw",
  delete: "erase",
  backspace: "erase",
  d: "doubt",
  w: "watch",
  t: "track",
};

function onKey(event) {
  const key = event.key.toLowerCase();
  if (event.target === byId("number") || event.altKey) return;
  if (key === " " && event.target.matches("button:focus-visible")) return;
  const withControl = { z: event.shiftKey ? "redo" : "undo", y: "redo" };
  const hasControl = event.ctrlKey || event.metaKey;
  const id = hasControl ? withControl[key] : KEYS[key];
  if (id) {
    event.preventDefault();
    if (!byId(id).disabled) actions[id](event);
  } else if (key === "escape") toggleTool(tool);
  else if (!hasControl && state.targets[key]) choose(Number(key));
}

stage.onDrag((pressed, event) => {
  const frame = shown.number;
  if (motion || wanted !== frame) seek(frame);
  const isRedrawn = state.targets.length && (tool === "redraw" || event.shiftKey);
  const target = pressed ?? (isRedrawn ? chosen : null);
  if (pressed !== null) choose(pressed);
  const end = async (box) => {
    tool = null;
    if (target !== null) return edit("PUT", `targets/${target}/${frame}`, box);
    await edit("POST", `targets/new/${frame}`, box);
    choose(state.targets.length - 1);
  };
  return {
    colour: state.targets[target]?.colour ?? state.next_colour,
    end: (box) => end(box).catch((error) => say(error.message, true)),
  };
});
timeline.onLanes({
  choose,
  remove: (target) => edit("DELETE", `targets/${target}`),
  seek: (fraction) => seek(fraction * state.n_frames - 0.5),
});
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
byId("formats").addEventListener("click", ({ target }) => target.dataset.format && exportAs(target.dataset.format));
byId("scrub").addEventListener("input", ({ target }) => seek(target.valueAsNumber));
byId("number").addEventListener("change", seekTyped);
// The number that is there already is no change, and the field would keep the keys.
byId("number").addEventListener("keydown", (event) => event.key === "Enter" && seekTyped(event));
// A button that the mouse has pressed must not keep the space bar.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (notice = null), true);
addEventListener("keydown", onKey);
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  motion = null;
  say(event.reason.message, true);
});

document.title = `${state.name} · priortrack`;
byId("name").textContent = state.name;
byId("scrub").max = byId("number").max = state.n_frames - 1;
stage.setSize(state.width, state.height);
seek(wanted);
poll();
