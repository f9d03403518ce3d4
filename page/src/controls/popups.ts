// Opening what a control drops down or slides up, finding it wherever the page has put it, and shutting it again.

import { isDisabled } from "../reading/controls.ts";
import { INTERACTIVE, allRoots, elementAt, focusedElement, holds, lineage, shownText } from "../dom/elements.ts";
import { listening } from "../dom/hints.ts";
import { hasClassWord, widgetOf } from "../reading/wrappers.ts";
import { intersect, plainBox, viewportSight } from "../dom/visibility.ts";
import { POPUP_MS, Stop, atRest, byScript, clickOn, clickSpot, sendTo, until, type Moves } from "./moves.ts";

const CONFIRMING = /^(ok|confirm|done|apply|set|确定|确认|完成|確定|確認|決定|확인)$/i;
const CANCELLING = /^(cancel|close|取消|关闭|關閉)$/i;
const DIALOGS = "dialog,[role=dialog],[role=alertdialog]";

export function isOnShow(element: Element) {
  return (
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    element.getBoundingClientRect().width > 1
  );
}

function floats(element: Element) {
  return /absolute|fixed/.test(getComputedStyle(element).position);
}

function allOnShow() {
  const isDrawn = (element: Element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    element.getBoundingClientRect().height > 1;
  return new Set(
    allRoots()
      .flatMap((root) => [...root.querySelectorAll("*")])
      .filter(isDrawn),
  );
}

/** Most popups have no tie to their control but that they appear when it is clicked. */
export class Popup {
  control;
  widget;
  before;
  known: Set<Element>;
  constructor(control: HTMLElement) {
    this.control = control;
    this.widget = widgetOf(control);
    this.before = allOnShow();
    /** What has been taken for a part of it so far. */
    this.known = new Set();
  }

  /** Its parts that are on show now. */
  layers() {
    for (const layer of [...this.owned(), ...this.arrived()]) this.known.add(layer);
    const shown = [...this.known].filter(
      (layer) => isOnShow(layer) && (layer.textContent?.trim() || layer.querySelector("input")),
    );
    return shown.filter((layer) => !shown.some((outer) => outer !== layer && outer.contains(layer)));
  }

  /** Some kits name a list that only screen readers get, beside the one that is drawn. */
  owned() {
    const holders = [this.control, this.control.closest("[role=combobox]") ?? this.control];
    const names = holders.flatMap((holder) =>
      `${holder.getAttribute("aria-controls")} ${holder.getAttribute("aria-owns")}`.split(/\s+/),
    );
    const root = (this.control.isConnected ? this.control.getRootNode() : document) as Document;
    const lists = names.flatMap((name) => root.getElementById(name) ?? []);
    return lists
      .filter((list) => !holds(list, this.control))
      .map((list) => lineage(list).find((box) => floats(box) && !holds(box, this.control)) ?? list);
  }

  arrived() {
    const now = allOnShow();
    const isNew = (element: Element | undefined) => !!element && now.has(element) && !this.before.has(element);
    const isNotice = (box: Element) =>
      box.matches("[role=alert],[role=status]") || hasClassWord(box, /^(toast|error|notification)$/);
    const outermost = [...now].filter(
      (element) =>
        isNew(element) &&
        !isNew(element.parentElement ?? lineage(element)[1]) &&
        !isNotice(element) &&
        !holds(element, this.control),
    );
    const own = plainBox(this.widget);
    const isBeside = (box: Element) => plainBox(box).bottom > own.bottom + 4 || plainBox(box).top < own.top - 4;
    // Once it is open, what else appears in the page's flow is the effect of a choice.
    const isAfloat = (box: Element) => lineage(box).some((around) => floats(around) && !holds(around, this.control));
    return outermost.filter(
      (box) => (holds(this.widget, box) ? isBeside(box) : true) && (!this.known.size || isAfloat(box)),
    );
  }

  /** What floats right under or over the control: its popup, if that was open already. */
  adjoining() {
    const own = plainBox(this.widget);
    const points = [own.bottom + 24, own.top - 24].flatMap((y) =>
      [own.left + 12, (own.left + own.right) / 2].map((x) => elementAt(x, y)),
    );
    const touches = (box: Box) => Math.abs(box.top - own.bottom) < 20 || Math.abs(own.top - box.bottom) < 20;
    return points.flatMap(
      (hit) =>
        (hit &&
          lineage(hit).findLast(
            (box) => floats(box) && !holds(box, this.control) && box.clientHeight > 24 && touches(plainBox(box)),
          )) ??
        [],
    );
  }

  isOpen() {
    const holder = this.control.closest("[aria-expanded]");
    const isOwn = holder && (holder === this.control || holder.role === "combobox");
    return !(isOwn && holder.ariaExpanded === "false" && this.wasExpanded) && this.layers().length > 0;
  }

  /** Some controls never set `aria-expanded`, though they have it. */
  wasExpanded = false;

  /** False if nothing came. */
  async *open(patience: number = POPUP_MS): Moves<boolean> {
    if (isDisabled(this.control)) throw new Stop({ problem: "disabled" });
    const isExpanded = () => (this.wasExpanded ||= this.control.closest("[aria-expanded]")?.ariaExpanded === "true");
    const isActive =
      this.control.ariaExpanded === "true" || holds(this.widget, focusedElement() ?? document.documentElement);
    if (isActive) for (const layer of this.adjoining()) this.known.add(layer);
    if (!this.layers().length || this.control.ariaExpanded === "false") {
      this.known.clear();
      yield* clickOn(this.widget, { part: this.control });
      await until(() => this.layers().length, patience);
    }
    const now = this.layers().length ? this.before : allOnShow();
    if (
      [...this.before].filter((part) => !now.has(part) && part.textContent?.trim()).length > 2 &&
      this.control.isConnected
    ) {
      // It was open, and the click has shut it.
      this.before = now;
      yield* clickOn(this.widget, { part: this.control });
      await until(() => this.layers().length, patience);
    }
    isExpanded();
    for (const layer of this.layers()) await atRest(layer);
    return this.layers().length > 0;
  }

  button(words: RegExp, classWords: RegExp) {
    const parts = this.layers().flatMap((layer) => [...layer.querySelectorAll("*")]);
    const pressable = parts.filter(
      (part) =>
        (part.textContent ?? "").length < 20 &&
        (part.matches("button,[role=button]") || getComputedStyle(part).cursor === "pointer") &&
        isOnShow(part),
    );
    const isAnswer = (part: Element) =>
      !part.closest("[role=option],[role=treeitem],[role^=menuitem],td,dd") &&
      (part.matches("button") || !part.closest("li"));
    const answers = pressable.filter(isAnswer);
    return (
      answers.find((part) => words.test(shownText(part).replace(/\s/g, ""))) ??
      answers.find((part) => hasClassWord(part, classWords))
    );
  }

  confirmButton() {
    const button = this.isOpen() ? this.button(CONFIRMING, /^confirm$/) : undefined;
    return button && !isDisabled(button) ? button : undefined;
  }

  /** Presses its OK, if it has one. */
  async *confirm(): Moves<boolean> {
    const button = this.confirmButton();
    if (button) yield* clickOn(button, { isLast: true });
    return !!button;
  }

  /** Shuts it in the gentlest way that works. Escape comes last, as it can shut the dialog around it too. */
  async *shut(): Moves<void> {
    const isShut = async () => until(() => !this.isOpen(), POPUP_MS / 2);
    if (!this.isOpen()) return;
    for (const layer of this.layers()) await atRest(layer);
    for (const way of [this.cancel, this.leave, this.pressOutside, this.escape]) {
      if (!this.isOpen() || ((yield* way.call(this)) && (await isShut()))) break;
    }
    if (!this.isOpen()) await until(() => !this.layers().length);
  }

  /** A sheet that blocks the page has a button for this. */
  async *cancel(): Moves<boolean> {
    const { left, top, width, height } = plainBox(this.widget);
    const cover = elementAt(left + width / 2, top + height / 2);
    const button = cover && !holds(this.widget, cover) && this.button(CANCELLING, /^(cancel|close)$/);
    if (button) yield* clickOn(button);
    return !!button;
  }

  async *leave(): Moves<boolean> {
    const focused = focusedElement();
    if (!(focused instanceof HTMLElement) || focused === document.body || !this.control.hasAttribute("aria-expanded"))
      return false;
    yield* byScript(() => focused.blur());
    return true;
  }

  async *pressOutside(): Moves<boolean> {
    const spot = idleSpotNear(this.widget, this.layers());
    return !!spot && (yield* clickSpot(spot));
  }

  async *escape(): Moves<boolean> {
    if (this.control.closest(DIALOGS)) return false;
    yield* sendTo(focusedElement() ?? document.body, { key: "Escape" });
    return true;
  }
}

/** The nearest place around a widget at which a click means nothing, within its dialog if it is in one. */
function idleSpotNear(widget: Element, layers: Element[]) {
  const { view } = viewportSight();
  const isLive = (part: Element) =>
    part.matches(`${INTERACTIVE},label,summary,iframe,canvas,tr,[role=row]`) ||
    listening.click.has(part) ||
    getComputedStyle(part).cursor === "pointer";
  for (const around of lineage(widget).slice(1)) {
    const { left, top, right, bottom } = around === document.documentElement ? view : intersect(plainBox(around), view);
    for (const y of [top + 3, (top + bottom) / 2, bottom - 3].map(Math.floor)) {
      for (const x of [right - 20, left + 3, (left + right) / 2].map(Math.floor)) {
        const hit = elementAt(x, y);
        if (!hit || !holds(around, hit) || [widget, ...layers].some((part) => holds(part, hit))) continue;
        const line = lineage(hit);
        if (!line.slice(0, line.indexOf(around) + 1).some(isLive) && !hit.closest("tr,[role=row],a[href]"))
          return { x, y, hit };
      }
    }
    if (around.matches(DIALOGS) || floats(around)) break;
  }
  return undefined;
}
