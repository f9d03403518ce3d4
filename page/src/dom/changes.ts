// Knowing cheaply whether the page is as it was last read.

import { hasContent } from "./elements.ts";
import { hasRowsToAdd, wantChangedRows } from "./long-lists.ts";
import { hasStreamEnded, noteRhythms } from "./ticking.ts";

/** What the last reading saw. Acting compares the page against it. */
export const seen = {
  /** Counts the readings. */
  reading: 0,
  url: "",
  viewport: "",
  /** That ends by time alone. */
  isLoading: false,
  ...nothingSeen(),
};

function nothingSeen() {
  return {
    /** The own text of each element that had any. */
    texts: new WeakMap() as WeakMap<Element, string>,
    /** The attributes that may hold a record's id, each as `name=value`. */
    ids: new WeakMap() as WeakMap<Element, string[]>,
    /** ARIA's name for each control. */
    names: new WeakMap() as WeakMap<Element, string>,
    /** The elements that it took for controls. */
    controls: new WeakSet() as WeakSet<Element>,
    /** The tabs, steps and rows that were marked as the current one. */
    current: new Set() as Set<Element>,
    /** Where each control and each element with text was drawn. */
    tops: new WeakMap() as WeakMap<Element, number>,
    /** Scripts can set these with no trace in the DOM. */
    fields: new Map() as Map<Element, string>,
    scrolls: new Map() as Map<Element, string>,
  };
}

export function forgetAll() {
  Object.assign(seen, nothingSeen());
}

export const changes = {
  count: 0,
  /** Like `count`, but without the steps of a script that animates a decoration. */
  news: 0,
  /** The count when the page was last read. */
  read: -1,
  /** Whether an element has been added since then. */
  hasGrown: true,
  /** Called as soon as the DOM has changed. */
  listener: undefined as ((records: MutationRecord[]) => void) | undefined,
};

const observer = new MutationObserver((records) => {
  noteChanges(records);
  changes.listener?.(records);
});

function noteChanges(records: MutationRecord[]) {
  if (!records.length) return;
  changes.count++;
  changes.hasGrown ||= records.some(({ addedNodes }) => [...addedNodes].some((node) => node instanceof Element));
  noteRhythms(records);
  wantChangedRows(records);
  if (records.some(({ attributeName, target }) => attributeName !== "style" || hasContent(target as Element)))
    changes.news++;
}

export function observe(root: Document | ShadowRoot) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

export function changeCount() {
  noteChanges(observer.takeRecords());
  return changes.count;
}

/** Whether an element may have been added since the last reading. */
export function mayHaveGrown() {
  changeCount();
  return changes.hasGrown || hasRowsToAdd();
}

/** For a change in how the page reads that no mutation tells of. */
export function noteChange() {
  changes.count++;
}

export function fieldState(element: Element) {
  if (element instanceof HTMLSelectElement)
    return [element.validationMessage, ...Array.from(element.selectedOptions, (option) => option.index)].join();
  const { value, checked, indeterminate, validationMessage, files } = element as HTMLInputElement;
  return `${checked}${indeterminate}${validationMessage && element.matches(":user-invalid") && validationMessage}${value}${files ? Array.from(files, (file) => file.name) : ""}`;
}

export function scrollState(element: Element) {
  return `${element.scrollLeft},${element.scrollTop}`;
}

export function viewportState() {
  return `${scrollX},${scrollY},${innerWidth},${innerHeight}`;
}

/** The text that an element shows itself, leaving out its children's. */
export function ownText(element: Element) {
  if (
    element instanceof HTMLInputElement ||
    element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement
  )
    return element.value;
  let text = element.getAttribute("alt") ?? "";
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child instanceof Text) text += child.data;
  }
  return text;
}

/**
 * Whether anything that a script can observe differs from a reading. It also brings style and
 * layout up to date, so that the browser's own counts of those reveal the changes that only CSS made.
 */
export function hasChanged(reading: number) {
  document.documentElement?.getBoundingClientRect();
  if (reading !== seen.reading || seen.isLoading || hasStreamEnded()) return true;
  if (changeCount() !== changes.read || seen.url !== location.href || seen.viewport !== viewportState()) return true;
  for (const [field, state] of seen.fields) if (fieldState(field) !== state) return true;
  for (const [scroller, state] of seen.scrolls) if (scrollState(scroller) !== state) return true;
  // The compositor runs some animations with no style work to count.
  return document.getAnimations().some((animation) => animation.playState === "running");
}
