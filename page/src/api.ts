// What the Rust side calls. It runs in a world of its own, which the page's scripts cannot reach.

import { aimThrough, frameOrigin } from "./pointing/aim.ts";
import { ariaTree } from "./reading/aria.ts";
import { meantBy, type Meant } from "./guarding/unchanged.ts";
import { isDisabled } from "./reading/controls.ts";
import { elementOf, focusedElement, idOf, lineage } from "./dom/elements.ts";
import { arm, charactersEntered, disarm, disarmAfterTap, endPress, listenFirst } from "./guarding/guard.ts";
import { fieldOf, readValue, tickBoxOf } from "./reading/fields.ts";
import { describeField, describePart } from "./reading/facts.ts";
import { codeText, readCode } from "./editing/code.ts";
import { edit, enterSecret, guardField, secretHeld } from "./editing/edits.ts";
import { adoptRoot, hearListeners, possibleHosts } from "./dom/hints.ts";
import { indexLabels } from "./reading/labels.ts";
import { drawRefs, eraseRefs, measure, shrinkPicture } from "./pointing/measure.ts";
import { countMatches, query } from "./finding/query.ts";
import { readDocument } from "./reading/reading.ts";
import { hearInputs } from "./dom/ticking.ts";
import { dropFiles, giveFiles, takesFiles, type SentFiles } from "./pointing/drop.ts";
import {
  hasScroller,
  layPaneOpen,
  nearsEnd,
  scroll,
  scrollList,
  scrollPast,
  scrollPosition,
  wheelBox,
} from "./pointing/scroll.ts";
import { selectorOf } from "./finding/selectors.ts";
import { atRest, nextFrame, parsed, quiet, takeDownloadRequest } from "./waiting/quiet.ts";
import { elementsAt } from "./pointing/position.ts";
import { aimAndGuard } from "./guarding/aiming.ts";
import { openersOf } from "./reading/collapsed.ts";
import { hasChanged, mayHaveGrown, noteChange, seen } from "./dom/changes.ts";
import { wantRowsWith } from "./dom/long-lists.ts";
import { keepStyles } from "./dom/styles.ts";

const CHANGED: Refusal = { problem: "changed" };
const [high, low] = crypto.getRandomValues(new Uint32Array(2));
const token = (high % 2 ** 20) * 2 ** 32 + low;

/** Runs `act` if the element is still the one that was expected. */
function ifHeld<T>(expected: Expected, act: (meant: Meant) => T) {
  const meant = meantBy(expected);
  return meant?.holdsNow() ? act(meant) : CHANGED;
}

function withElement<T>(id: number, use: (element: HTMLElement) => T) {
  const element = elementOf(id);
  return element ? use(element) : null;
}

let lastInput: ReturnType<typeof disarmAfterTap> | undefined;

/** The input of the last file chooser, which pages often leave out of the document. */
let chosenInput: HTMLInputElement | undefined;

function inputOrElement(id: number) {
  return chosenInput && idOf(chosenInput) === id ? chosenInput : elementOf(id);
}

/** The root that was there when eref last added its listeners. */
let listeningUnder: Element | null | undefined;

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
keepStyles();

export const api = {
  poll(reading: number) {
    keepListening();
    return hasChanged(reading);
  },
  read() {
    const whole = {
      token,
      url: location.href.toWellFormed(),
      title: document.title.toWellFormed(),
      ...readDocument(),
    };
    return { document: whole, reading: seen.reading, hosts: possibleHosts.length };
  },
  mayHaveGrown,
  wantRows(phrases: string[], most: number) {
    const hasAny = wantRowsWith(phrases, most);
    if (hasAny) noteChange();
    return hasAny;
  },
  takePossibleHosts: () => possibleHosts.splice(0),
  adoptRoot,
  element: inputOrElement,
  ariaTree: (id: number) => ariaTree(elementOf(id) ?? document.body ?? document.documentElement),
  query,
  countMatches,
  selectorOf: (id: number, asked: Parameters<typeof selectorOf>[1]) =>
    withElement(id, (element) => selectorOf(element, asked)),
  attributeOf: (id: number, name: string) => withElement(id, (element) => element.getAttribute(name)),
  hasFocusInInput: () => focusedElement() instanceof HTMLInputElement,
  openersOf,

  aim: (expected: Expected, clicks: number | null, spot: Aim) =>
    ifHeld(expected, (meant) => aimAndGuard(meant, clicks, spot)),
  elementsAt,
  /** Lets keys reach only this element. */
  guardKeys: (expected: Expected) => ifHeld(expected, (meant) => arm(meant, "text", 0)),
  aimThrough: (id: number, x: number, y: number) => withElement(id, (iframe) => aimThrough(iframe, x, y)) ?? CHANGED,
  /** Stops input that was meant for another frame. */
  guardAgainstStrays: (input: "pointer" | "text") => arm(undefined, input, 0),
  disarm,
  endPress,
  /** The guard's last word on the input. */
  delivery: () => (lastInput = disarmAfterTap()).then(({ delivery }) => delivery),
  /** Waits for the DOM to go quiet, unless the input is about to be tried again. Tells whether a download was asked for. */
  async settle() {
    const input = await lastInput;
    lastInput = undefined;
    if (input?.delivery !== "blocked") await quiet(input?.frame);
    return takeDownloadRequest();
  },
  nextFrame,
  parsed,

  atRest: (id: number) => withElement(id, atRest),
  describeField: (id: number) => withElement(id, describeField),
  describePart: (id: number) => withElement(id, describePart),
  codeText: (id: number) => withElement(id, (element) => codeText(fieldOf(element))),
  guardField: (expected: Expected, caret: Caret) => ifHeld(expected, (meant) => guardField(meant, caret)),
  charactersEntered,
  edit: (expected: Expected, caret: Caret, change: Edit) => ifHeld(expected, (meant) => edit(meant, caret, change)),
  enterSecret: (expected: Expected, caret: Caret, text: string, origins: string[]) =>
    ifHeld(expected, (meant) => enterSecret(meant, caret, text, origins)),
  scrollList: (id: number, way: Scroll) => withElement(id, (element) => scrollList(element, way)),
  readValue: (id: number) => withElement(id, (element) => readValue(fieldOf(element), readCode)),
  /** The file input that an element is or stands for. */
  fileInput: (expected: Expected) =>
    ifHeld(expected, ({ element }): FileInput | Refusal => {
      const input = fieldOf(element);
      if (!(input instanceof HTMLInputElement) || input.type !== "file") return { problem: "unsuitable" };
      return isDisabled(input) ? { problem: "disabled" } : { id: idOf(input), multiple: input.multiple };
    }),
  holdInput(input: HTMLInputElement) {
    chosenInput = input;
    return { id: idOf(input), multiple: input.multiple };
  },
  /**
   * For a browser on another machine, which cannot open this one's paths.
   * @param files name, type and base64
   */
  giveFiles: (id: number, files: [string, string, string][]) =>
    giveFiles(inputOrElement(id) as HTMLInputElement, files),
  takesFiles: (id: number) => withElement(id, takesFiles) ?? false,
  dropFiles: (id: number, files: SentFiles) => withElement(id, (element) => dropFiles(element, files)),
  tickBoxOf: (id: number) => withElement(id, tickBoxOf),
  /** The focused element and those around it. */
  focus: () => lineage(focusedElement() ?? document.documentElement).map(idOf),

  scroll: (id: number | null, direction: Parameters<typeof scroll>[1], pixels: number | null) =>
    scroll(id === null ? undefined : elementOf(id), direction, pixels),
  scrollNearsEnd: (id: number | null, direction: Parameters<typeof scroll>[1], pixels: number | null) =>
    nearsEnd(id === null ? undefined : elementOf(id), direction, pixels),
  wheelBox: (id: number | null, direction: Parameters<typeof scroll>[1]) =>
    wheelBox(id === null ? undefined : elementOf(id), direction),
  scrollPast: (id: number) => withElement(id, scrollPast),
  layPaneOpen,
  scrollPosition,
  hasScroller,
  reveal: (id: number) =>
    withElement(
      id,
      (element) => void element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" }),
    ),
  measure,
  frameOrigin: (id: number) => withElement(id, frameOrigin),
  scrollOffset: () => ({ x: scrollX, y: scrollY, scale: 1 }),
  viewportSize: (): [number, number] => [innerWidth, innerHeight],
  origin: () => origin,
  secretHeld,
  drawRefs,
  shrinkPicture,
  eraseRefs,
};

/** Fails to compile unless each function takes and gives what Rust has declared. */
export const protocol: Protocol = api;
