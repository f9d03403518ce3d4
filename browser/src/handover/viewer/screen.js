
// The picture of the tab, and what the person does to it.
/* oxlint-disable no-unused-vars -- the other files use `draw` */

const MOST_SCALE = 3;
/** Below this a page is too small to read, so the view begins closer. */
const READABLE_SCALE = 0.6;
/** A finger that has moved less than this, in pixels, is tapping. */
const TAP_SLACK = 6;
/** A finger that rests this long, with no second one, is pressing and holding. */
const HOLD_MS = 250;
const DOUBLE_CLICK_MS = 400;
const WHEEL_LINE = 32;
const PASSED_KEYS = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow\w+)$/;

const [stage, picture, typing, dialog] = ["#stage", "#picture", "#typing", "dialog"].map($);
/** The tab's size in its own pixels, and how the picture lies on the stage. */
const lay = { width: 0, height: 0, scale: 1, left: 0, top: 0 };

/** @typedef {{x: number, y: number}} Point */

/** @param {{url: string, isPopup: boolean, dialog: string[] | null, picture: string, size: number[]}} view */
function draw(view) {
  showAddress(view.url);
  $("#popup").hidden = !view.isPopup;
  picture.hidden = !view.picture;
  if (view.picture) picture.src = `data:image/jpeg;base64,${view.picture}`;
  if (view.size[0] !== lay.width || view.size[1] !== lay.height) {
    [lay.width, lay.height] = view.size;
    centre(wholeScale() < READABLE_SCALE ? closeScale() : wholeScale());
  }
  if (!view.dialog) return dialog.close();
  $("dialog p").textContent = view.dialog[1];
  $("dialog input").hidden = view.dialog[0] !== "prompt";
  $("dialog [value=dismiss]").hidden = view.dialog[0] === "alert";
  if (!dialog.open) dialog.showModal();
}

/** @param {string} address */
function showAddress(address) {
  const url = /^https?:/.test(address) ? new URL(address) : undefined;
  $("#origin").textContent = url?.origin ?? address.slice(0, address.indexOf(":") + 1);
  $("#path").textContent = url ? url.pathname : "";
  $("#plain").hidden = url?.protocol !== "http:" || /^(localhost|127(\.\d+){3}|\[::1])$/.test(url.hostname);
}

const wholeScale = () => Math.min(1, stage.clientWidth / lay.width, stage.clientHeight / lay.height);
const closeScale = () => Math.min(1, Math.max(READABLE_SCALE, stage.clientHeight / lay.height));
const isWhole = () => lay.scale <= wholeScale();

/** @param {number} scale */
function centre(scale) {
  place(scale, (stage.clientWidth - lay.width * scale) / 2, (stage.clientHeight - lay.height * scale) / 2);
}

/** Lays the picture as near to this as keeps it on the stage. @param {number} scale @param {number} left @param {number} top */
function place(scale, left, top) {
  const within = (start, spare) => (spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, start)));
  const [width, height] = [lay.width * scale, lay.height * scale];
  Object.assign(lay, { scale, left: within(left, stage.clientWidth - width), top: within(top, stage.clientHeight - height) });
  Object.assign(picture.style, { width: `${width}px`, height: `${height}px`, left: `${lay.left}px`, top: `${lay.top}px` });
  $("#zoom").textContent = isWhole() ? words.closer : words.whole;
  $("#zoom").hidden = isWhole() && lay.scale === 1;
}

/** @param {MouseEvent} event @returns {Point} */
function onStage(event) {
  const { left, top } = stage.getBoundingClientRect();
  return { x: event.clientX - left - stage.clientLeft, y: event.clientY - top - stage.clientTop };
}

/** @param {Point} point @returns {number[]} */
const inPicture = ({ x, y }) => [(x - lay.left) / lay.scale / lay.width, (y - lay.top) / lay.scale / lay.height];
/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** Moves the picture, and scrolls the page by whatever the picture cannot take. @param {Point} at @param {number} x @param {number} y */
function scrollAt(at, x, y) {
  const { left, top, scale } = lay;
  place(scale, left - x, top - y);
  const by = [(x + lay.left - left) / scale, (y + lay.top - top) / scale];
  if (by.some((length) => Math.abs(length) >= 1)) send({ kind: "wheel", at: inPicture(at), by });
}

/** @type {Map<number, Point>} */
const fingers = new Map();
/** @type {{from: Point, clicks: number, time: number, isSent: boolean} | undefined} */
let press, lastPress;

/** A finger's press waits, since a second finger would make it a pinch that the page must not see. */
function sendPress() {
  if (!press || press.isSent) return;
  press.isSent = true;
  send({ kind: "move", at: inPicture(press.from), pressed: false });
  send({ kind: "press", at: inPicture(press.from), clicks: press.clicks });
}

/** @param {Point} at */
function sendRelease(at) {
  if (press?.isSent) send({ kind: "release", at: inPicture(at), clicks: press.clicks });
  [lastPress, press] = [press, undefined];
}

/** @param {Point} from @param {Point} to @param {Point} other the finger that has not moved */
function pinch(from, to, other) {
  const wanted = (lay.scale * distance(to, other)) / (distance(from, other) || 1);
  const scale = Math.min(MOST_SCALE, Math.max(wholeScale(), wanted));
  const [middle, growth] = [{ x: (from.x + other.x) / 2, y: (from.y + other.y) / 2 }, scale / lay.scale];
  place(scale, middle.x - (middle.x - lay.left) * growth, middle.y - (middle.y - lay.top) * growth);
  scrollAt(middle, (from.x - to.x) / 2, (from.y - to.y) / 2);
}

stage.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || picture.hidden) return;
  const from = onStage(event);
  stage.setPointerCapture(event.pointerId);
  const [first] = fingers.values();
  fingers.set(event.pointerId, from);
  if (first) return sendRelease(first);
  sendTyped();
  const repeats = lastPress && event.timeStamp - lastPress.time < DOUBLE_CLICK_MS && distance(from, lastPress.from) < TAP_SLACK;
  const own = (press = { from, clicks: repeats ? (lastPress.clicks % 3) + 1 : 1, time: event.timeStamp, isSent: false });
  if (event.pointerType === "touch") return void setTimeout(() => press === own && sendPress(), HOLD_MS);
  sendPress();
  typing.focus();
});

stage.addEventListener("pointermove", (event) => {
  const [from, to] = [fingers.get(event.pointerId), onStage(event)];
  if (from) fingers.set(event.pointerId, to);
  if (from && fingers.size === 2) return pinch(from, to, [...fingers.values()].find((finger) => finger !== to));
  if (press && distance(to, press.from) > TAP_SLACK) sendPress();
  if (press ? press.isSent : !from && !picture.hidden) send({ kind: "move", at: inPicture(to), pressed: Boolean(press) });
});

for (const type of ["pointerup", "pointercancel"]) {
  stage.addEventListener(type, (event) => {
    const at = fingers.get(event.pointerId);
    if (!fingers.delete(event.pointerId)) return;
    if (type === "pointerup") sendPress();
    sendRelease(at);
  });
}

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE;
  scrollAt(onStage(event), event.deltaX * unit, event.deltaY * unit);
}, { passive: false });
stage.addEventListener("contextmenu", (event) => event.preventDefault());
// The box for typing keeps the focus, and with it a phone's keyboard.
for (const element of [stage, ...document.querySelectorAll("#keys button")]) {
  element.addEventListener("mousedown", (event) => event.preventDefault());
}

// When a phone's keyboard takes half of the stage, the place that was last touched stays in view.
new ResizeObserver(() => {
  const touched = lastPress ? Math.min(0, stage.clientHeight / 2 - lastPress.from.y) : 0;
  if (lay.width > 0 && stage.clientHeight > 0) place(Math.max(lay.scale, wholeScale()), lay.left, lay.top + touched);
}).observe(stage);
$("#zoom").addEventListener("click", () => centre(isWhole() ? 1 : wholeScale()));

/** The box holds only what an input method is still composing. */
function sendTyped() {
  if (typing.value) send({ kind: "text", text: typing.value });
  typing.value = "";
}

/** @param {object} input */
function sendAfterTyped(input) {
  sendTyped();
  send(input);
}

typing.addEventListener("input", (event) => event.isComposing || sendTyped());
typing.addEventListener("compositionend", sendTyped);
typing.addEventListener("keydown", (event) => {
  const isCommand = event.ctrlKey || event.metaKey;
  if (event.isComposing || !(PASSED_KEYS.test(event.key) || (isCommand && /^[az]$/.test(event.key)))) return;
  event.preventDefault();
  sendAfterTyped({ kind: "key", key: [isCommand && "ControlOrMeta", event.shiftKey && "Shift", event.key].filter(Boolean).join("+") });
});
for (const button of document.querySelectorAll("[data-key]")) {
  button.addEventListener("click", () => sendAfterTyped({ kind: "key", key: button.dataset.key }));
}
$("#done").addEventListener("click", () => sendAfterTyped({ kind: "done" }));
$("#cancel").addEventListener("click", () => send({ kind: "cancel" }));

dialog.addEventListener("cancel", () => send({ kind: "answer", accept: false, text: "" }));
dialog.addEventListener("submit", (event) => {
  send({ kind: "answer", accept: event.submitter.value === "accept", text: $("dialog input").value });
  event.target.reset();
});
