// Which key events may reach the page.

import { focusedElement, holds } from "../dom/elements.ts";
import type { Meant } from "./unchanged.ts";

export const KEY_EVENTS = ["keydown", "beforeinput"];
const MODIFIER_KEYS = ["Control", "Meta", "Alt", "Shift"];

export class KeyGuard {
  #target: Meant | undefined;
  /** The last event that was let through. */
  #admitted: Event | undefined;
  /** A key that can do more than edit text has been let through. */
  #mayHaveSubmitted = false;
  /** An event was refused, and so are all after it. */
  #isShut = false;

  /** How many characters have been let through. */
  characters = 0;

  constructor(target: Meant | undefined) {
    this.#target = target;
  }

  admits(event: Event) {
    if (this.#isShut) return false;
    const key = event instanceof KeyboardEvent ? event.key : undefined;
    // A held key does nothing by itself, and must not count as the start of the input.
    if (MODIFIER_KEYS.includes(key ?? "")) return true;
    // What Enter or Backspace goes on to do belongs to its `keydown`, wherever that has moved the focus.
    const isSequel = event instanceof InputEvent && event.inputType !== "insertText";
    if (isSequel && !this.#target) return true;
    this.#isShut = !(isSequel && this.#admitted?.type === "keydown") && !this.#judge(key);
    if (!this.#isShut) this.#admitted = event;
    this.characters += Number(!this.#isShut && event instanceof InputEvent);
    return !this.#isShut;
  }

  delivery(): Delivery {
    if (this.#admitted) return this.#isShut ? "cut" : "done";
    return this.#isShut ? "blocked" : "waiting";
  }

  #judge(key: string | undefined) {
    const focused = focusedElement();
    if (!this.#target || !focused) return false;
    if (focused instanceof HTMLElement && rendersAnew(this.#target.element, focused))
      this.#target = { ...this.#target, element: focused };
    const { element, holdsNow, keepsContext } = this.#target;
    if (!holds(element, focused) && !isPartOf(element, focused)) return false;
    // Typing often changes the text around a field. That is checked again only once a key may have submitted it.
    const isSame = this.#admitted ? !this.#mayHaveSubmitted || key === undefined || keepsContext() : holdsNow();
    this.#mayHaveSubmitted ||=
      key !== undefined && (focused.matches(":read-only") || (key === "Enter" && focused.localName === "input"));
    return isSame;
  }
}

/** The body has the focus when nothing else has. */
function isPartOf(element: Element, focused: Element) {
  return holds(focused, element) && (focused !== document.body || document.body.isContentEditable);
}

/** Whether the page has replaced a field with a copy of it. */
function rendersAnew(field: Element, focused: Element) {
  const [was, now] = [field, focused] as HTMLInputElement[];
  const isAlike = was.localName === now.localName && was.name === now.name && was.id === now.id;
  return !was.isConnected && isAlike && !!was.value && was.value === now.value;
}
