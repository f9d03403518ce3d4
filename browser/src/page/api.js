// What the Rust side calls. It runs in a world of its own, which the page's scripts cannot reach.

import { aimThrough, frameOrigin } from "./aim.js";
import { ariaTree } from "./aria.js";
import { pledge } from "./claim.js";
import { isDisabled } from "./controls.js";
import { elementOf, focusedElement, idOf, lineage } from "./dom.js";
import { arm, disarm, endPress, listenFirst, tapEnded } from "./guard.js";
import { fieldOf, giveFiles, readValue, tickBoxOf } from "./fields.js";
import { adoptRoot, hearListeners, possibleHosts } from "./hints.js";
import { indexLabels } from "./labels.js";
import { drawRefs, eraseRefs, measure, shrinkPicture } from "./look.js";
import { countMatches, query } from "./query.js";
import { readDocument } from "./reading.js";
import { hearInputs } from "./restless.js";
import { hasScroller, nearsEnd, scroll, scrollPosition } from "./scroll.js";
import { routines } from "./routines/enter.js";
import { beginRoutine, resumeRoutine, runRoutineScript } from "./routines/moves.js";
import { selectorOf } from "./selectors.js";
import { nextFrame, parsed, quiet, takeDownloadRequest } from "./settle.js";
import { aimAndGuard, elementsAt } from "./spot.js";
import { openersOf } from "./tucked.js";
import { hasChanged, mayHaveGrown, seen } from "./watch.js";

/** @type {Refusal} */
const CHANGED = { problem: "changed" };
const [high, low] = crypto.getRandomValues(new Uint32Array(2));
const token = (high % 2 ** 20) * 2 ** 32 + low;

/** Runs `act` if the element is still the one that was claimed. @template T @param {Claim} claim @param {(pledged: import("./guard.js").Pledge) => T} act */
function ifHeld(claim, act) {
  const pledged = pledge(claim);
  return pledged?.holdsNow() ? act(pledged) : CHANGED;
}

/** @template T @param {number} id @param {(element: HTMLElement) => T} use */
function withElement(id, use) {
  const element = elementOf(id);
  return element ? use(element) : null;
}

/** @type {Promise<import("./guard.js").Verdict> | undefined} */
let lastVerdict;

/** The input of the last file chooser, which pages often leave out of the document. @type {HTMLInputElement | undefined} */
let chosenInput;

/** @param {number} id */
function inputOrElement(id) {
  return chosenInput && idOf(chosenInput) === id ? chosenInput : elementOf(id);
}

/** The root that was there when eref last added its listeners. @type {Element | null | undefined} */
let listeningUnder;

/** `document.open` drops all listeners. Adding them on every call would move the browser's count of them, and so end the kept reading. */
function keepListening() {
  if (listeningUnder === document.documentElement) return;
  listeningUnder = document.documentElement;
  listenFirst();
  hearListeners();
  hearInputs();
}

keepListening();
indexLabels();

export const api = {
  /** @param {number} reading */
  poll(reading) {
    keepListening();
    return hasChanged(reading);
  },
  /** @param {number} known @param {boolean} isJudged */
  read(known, isJudged) {
    const patch = { token, url: location.href.toWellFormed(), title: document.title.toWellFormed(), ...readDocument(known, isJudged) };
    return { patch, reading: seen.reading, hosts: possibleHosts.length };
  },
  mayHaveGrown,
  takePossibleHosts: () => possibleHosts.splice(0),
  adoptRoot,
  element: inputOrElement,
  ariaTree: (/** @type {number} */ id) => ariaTree(elementOf(id) ?? document.body ?? document.documentElement),
  query,
  countMatches,
  /** @param {number} id @param {Parameters<typeof selectorOf>[1]} asked */
  selectorOf: (id, asked) => withElement(id, (element) => selectorOf(element, asked)),
  /** @param {number} id @param {string} name */
  attributeOf: (id, name) => withElement(id, (element) => element.getAttribute(name)),
  hasFocusInInput: () => focusedElement() instanceof HTMLInputElement,
  openersOf,

  /** @param {Claim} claim @param {number | null} clicks @param {import("./spot.js").Spot | null} spot */
  aim: (claim, clicks, spot) => ifHeld(claim, (pledged) => aimAndGuard(pledged, clicks, spot)),
  elementsAt,
  /** Lets keys reach only this element. @param {Claim} claim */
  guardKeys: (claim) => ifHeld(claim, (pledged) => arm(pledged, "text", 0)),
  /** @param {number} id @param {number} x @param {number} y */
  aimThrough: (id, x, y) => withElement(id, (iframe) => aimThrough(iframe, x, y)) ?? CHANGED,
  /** Stops input that was meant for another frame. @param {"pointer" | "text"} input */
  guardAgainstStrays: (input) => arm(undefined, input, 0),
  disarm,
  endPress,
  /** The guard's last word on the input. */
  verdict: () => (lastVerdict = tapEnded().then(disarm)),
  /** Waits for the DOM to go quiet, unless the input is about to be tried again. Tells whether a download was asked for. */
  async settle() {
    const verdict = await lastVerdict;
    lastVerdict = undefined;
    if (verdict !== "blocked" && verdict !== "unanswered") await quiet();
    return takeDownloadRequest();
  },
  nextFrame,
  parsed,

  /** @param {Claim} claim @param {string} name @param {string[]} texts */
  beginRoutine(claim, name, texts) {
    const turn = ifHeld(claim, (pledged) => beginRoutine(routines[name](pledged.element, ...texts), pledged));
    return turn === CHANGED ? { refusal: CHANGED } : turn;
  },
  resumeRoutine,
  runRoutineScript,
  readValue: (/** @type {number} */ id) => withElement(id, (element) => readValue(fieldOf(element))),
  /** The file input that an element is or stands for. @param {Claim} claim */
  fileInput: (claim) =>
    ifHeld(claim, ({ element }) => {
      const input = fieldOf(element);
      if (!(input instanceof HTMLInputElement) || input.type !== "file") return { problem: "unsuitable" };
      return isDisabled(input) ? { problem: "disabled" } : { id: idOf(input), multiple: input.multiple };
    }),
  /** @param {HTMLInputElement} input */
  holdInput(input) {
    chosenInput = input;
    return { id: idOf(input), multiple: input.multiple };
  },
  /** For a browser on another machine, which cannot open this one's paths. @param {number} id @param {[string, string, string][]} files name, type and base64 */
  giveFiles: (id, files) => giveFiles(/** @type {HTMLInputElement} */ (inputOrElement(id)), files),
  tickBoxOf: (/** @type {number} */ id) => withElement(id, tickBoxOf),
  /** The focused element and those around it. */
  focus: () => lineage(focusedElement() ?? document.documentElement).map(idOf),

  /** @param {number | null} id @param {Parameters<typeof scroll>[1]} direction @param {number | null} pixels */
  scroll: (id, direction, pixels) => scroll(id === null ? undefined : elementOf(id), direction, pixels),
  /** @param {number | null} id @param {Parameters<typeof scroll>[1]} direction @param {number | null} pixels */
  scrollNearsEnd: (id, direction, pixels) => nearsEnd(id === null ? undefined : elementOf(id), direction, pixels),
  scrollPosition,
  hasScroller,
  reveal: (/** @type {number} */ id) => withElement(id, (element) => void element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" })),
  measure,
  frameOrigin: (/** @type {number} */ id) => withElement(id, frameOrigin),
  scrollOffset: () => ({ x: scrollX, y: scrollY }),
  viewportSize: () => [innerWidth, innerHeight],
  drawRefs,
  shrinkPicture,
  eraseRefs,
};
