// Which pointer events may reach the page.

import { elementAt, holds, lineage } from "../dom/elements.ts";
import { reaches } from "../pointing/aim.ts";
import type { Meant } from "./unchanged.ts";

const RELEASE_OF: Record<string, string> = { pointerdown: "pointerup", mousedown: "mouseup", touchstart: "touchend" };
const CLICK_EVENTS = ["click", "auxclick", "contextmenu"];
export const POINTER_EVENTS = [...Object.entries(RELEASE_OF).flat(), ...CLICK_EVENTS, "dblclick"];
/** A press moves the focus, so what the element does on getting that is its answer to the press too. */
export const FOCUS_EVENTS = ["focus", "focusin"];

export class PointerGuard {
  readonly #target: Meant | undefined;
  readonly #clicks: number;
  readonly #anyPart: boolean;
  /** The elements around the target's record, from the inside out. A press may take the record out of them. */
  readonly #around: Element[];
  /** What has been let through, in order. */
  readonly #admitted: Event[] = [];
  /** The types of the releases that the page is owed. */
  readonly #owed = new Set<string>();
  /** The latest event that the page may be answering. */
  #cause: Event | undefined;
  /** The page's answer to the press has changed, moved or covered the element. */
  #isAnswered = false;
  /** Some text of the page has changed, and not only the value of a field. */
  #isReworded = false;
  /** An event was refused, and so are all after it. */
  #isShut = false;

  /** @param clicks 0 for the press of a drag */
  constructor(target: Meant | undefined, clicks: number, anyPart: boolean) {
    [this.#target, this.#clicks, this.#anyPart] = [target, clicks, anyPart];
    const record = target ? [target.element, ...(target.rows ?? [])] : [];
    this.#around = target ? lineage(target.element).filter((box) => !record.some((part) => holds(part, box))) : [];
  }

  admits(event: Event) {
    if (FOCUS_EVENTS.includes(event.type)) {
      if (this.#admitted.length && event.composedPath().includes(this.#target!.element)) this.#cause = event;
      return true;
    }
    const isOwed = this.#owed.delete(event.type);
    if (!this.#hasAllClicks() && (this.#isShut || !this.#judge(event))) {
      if (isOwed) this.#releaseOutside(event);
      return false;
    }
    if (event.type in RELEASE_OF) this.#owed.add(RELEASE_OF[event.type]);
    this.#admitted.push((this.#cause = event));
    return true;
  }

  /** Mutations are delivered right after each listener, so one that comes during an event is the page's answer to it. */
  noteChanges(records: MutationRecord[]) {
    this.#isReworded ||= records.some(({ type }) => type !== "attributes");
    if (this.#cause?.eventPhase)
      this.#isAnswered ||= !this.#target?.holdsNow() || !this.#landsOnTarget(this.#admitted.at(-1)!);
  }

  awaitsTapClick() {
    const touches = this.#admitted.filter(({ type }) => type === "touchstart" || type === "touchend");
    return touches.length > 1 && !touches.some((touch) => touch.defaultPrevented) && !this.#count(...CLICK_EVENTS);
  }

  delivery(): Delivery {
    if (!this.#admitted.length) return this.#isShut ? "blocked" : "waiting";
    if (this.#hasAllClicks()) return "done";
    // A page that counts presses itself may answer the second before its click.
    if (this.#isShut && this.#count(...CLICK_EVENTS)) return this.#count("mouseup") >= this.#clicks ? "done" : "halved";
    // A press that the page answered, as a menu does, needs no click after it. Nor does a tap or a drag.
    return !this.#isShut && (this.#isAnswered || this.#count("touchend") || !this.#clicks) ? "done" : "pressed";
  }

  /** Whether the event may pass. One that shows the element to have become another shuts the guard. */
  #judge(event: Event) {
    const target = this.#target;
    const hasClicked = this.#count(...CLICK_EVENTS) > 0;
    if (target && this.#landsOnTarget(event)) {
      // A press may change its own element, as when "Select" becomes "Selected", or a field beside it, as a stepper does.
      if (target.holdsNow() || (this.#isAnswered && (target.keepsContext() || !(this.#isReworded || hasClicked))))
        return true;
    } else if (this.#isAnswered && !hasClicked) {
      // What the press put there gets nothing, but that is no failure. The click goes to what is around both.
      return event.type === "click" || event.type === "touchend";
    }
    this.#isShut = hasClicked || !this.#count("touchend");
    return false;
  }

  /**
   * A page that got a press must get its release, or it takes the next move for a drag. What is now under the pointer
   * was not meant, and may act on a release, so a copy goes to the nearest element around both.
   */
  #releaseOutside(release: Event) {
    const hit = hitBy(release);
    const receiver = this.#around.find((box) => hit && holds(box, hit)) ?? document.documentElement;
    receiver.dispatchEvent(new (release.constructor as typeof Event)(release.type, release));
  }

  #landsOnTarget(event: Event) {
    return !!this.#target && reaches(this.#target.element, hitBy(event), this.#anyPart);
  }

  #hasAllClicks() {
    return this.#clicks > 0 && this.#count(...CLICK_EVENTS) >= this.#clicks;
  }

  #count(...types: string[]) {
    return this.#admitted.filter(({ type }) => types.includes(type)).length;
  }
}

function hitBy(event: Event) {
  const { clientX, clientY } = event instanceof MouseEvent ? event : (event as TouchEvent).changedTouches[0];
  return elementAt(clientX, clientY);
}
