// Text in fields and rich text: entering it once, selecting a part of it, and judging what the field then holds.

import { isTextField, takesText } from "../reading/controls.ts";
import { focusedElement, squeeze } from "../dom/elements.ts";
import { flattenRichText } from "../reading/editors.ts";
import { rendersAnew } from "../guarding/guard.ts";
import { MASK, isSecret } from "../reading/secrets.ts";
import { nextFrame } from "../waiting/quiet.ts";
import { changeCount, seen } from "../dom/changes.ts";
import { paste } from "./code.ts";
import { Stop, byScript, giveFocus, hasFocus, keepsRecord, sendTo, type Moves } from "./moves.ts";

/** Longer text is entered at once, as key by key would take many seconds. */
const MOST_KEYS = 300;
/** The browser lays a field out again for each line that is inserted. */
const MOST_INSERTED_LINES = 50;

export function textOf(field: HTMLElement) {
  return isTextField(field) ? field.value : flattenRichText(field).text;
}

export function masked(field: HTMLElement, value: string) {
  return value && isSecret(field, seen.names.get(field) ?? "", value) ? MASK : value.toWellFormed();
}

/** @param end in its text */
export async function selectText(field: HTMLElement, start: number, end: number) {
  if (takesText(field)) giveFocus(field);
  if (isTextField(field) && field.selectionStart !== null) return field.setSelectionRange(start, end);
  if (isTextField(field)) {
    // Email and number inputs have no `setSelectionRange`.
    field.select();
    getSelection()?.modify("move", "backward", "documentboundary");
    for (let at = 0; at < end; at++) getSelection()?.modify(at < start ? "move" : "extend", "forward", "character");
    return;
  }
  const { runs } = flattenRichText(field);
  const first = runs.find((run) => start < run.start + run.node.length);
  const last = runs.findLast((run) => end > run.start);
  if (first && last)
    getSelection()?.setBaseAndExtent(
      first.node,
      Math.max(0, start - first.start),
      last.node,
      Math.min(last.node.length, end - last.start),
    );
  // An editor hears of the selection only with the next frame.
  await nextFrame();
}

/** Selects all, or puts the caret at the end. */
export async function placeCaret(field: HTMLElement, atEnd: boolean) {
  giveFocus(field);
  if (isTextField(field)) field.select();
  else await nextFrame().then(() => getSelection()?.selectAllChildren(field));
  // Unlike `setSelectionRange`, this works in email and number inputs too.
  if (atEnd) getSelection()?.modify("move", "forward", "documentboundary");
  if (!isTextField(field)) await nextFrame();
}

/** Puts `text` in place of the selection, all at once. */
export async function* insertText(field: HTMLElement, text: string): Moves<void> {
  const lines = text.split("\n");
  if (!text) return void (yield* sendTo(field, { key: "Backspace" }, { isLast: true }));
  if (field instanceof HTMLTextAreaElement && lines.length > MOST_INSERTED_LINES)
    return yield* byScript(() => setSelected(field, text), true);
  if (isTextField(field) || lines.length === 1) return void (yield* sendTo(field, { text }, { isLast: true }));
  // An editor with a model of its own makes paragraphs of what is pasted. Enter could send a chat message.
  let isTaken = false;
  yield* byScript(() => {
    const isSpaced = /\n\s*\n/.test(text) && field.querySelector(":scope > p");
    isTaken = paste(field, text, isSpaced ? asParagraphs(lines, "p") : undefined);
    if (!isTaken && lines.length > MOST_INSERTED_LINES)
      isTaken = document.execCommand("insertHTML", false, asParagraphs(lines, "div"));
  }, true);
  if (!isTaken) yield* sendTo(field, { text }, { isLast: true });
}

/** As the browser itself would copy them: a space that HTML would drop is a no-break space in a span. */
function asParagraphs(lines: string[], tag: "p" | "div") {
  const box = document.createElement("div");
  for (const line of lines)
    box.appendChild(document.createElement(tag)).append(line || (tag === "p" ? "" : document.createElement("br")));
  const html = box.innerHTML.replace(/(?<=[> ]) | (?=<)/g, "<span>&nbsp;</span>");
  return html.replaceAll("<p><span>", '<p style="white-space:pre-wrap"><span>');
}

function setSelected(field: HTMLTextAreaElement, text: string) {
  const event = { inputType: "insertFromPaste", data: text, bubbles: true, composed: true };
  if (!field.dispatchEvent(new InputEvent("beforeinput", { ...event, cancelable: true }))) return;
  const room =
    field.maxLength < 0
      ? text.length
      : field.maxLength - field.value.length + field.selectionEnd - field.selectionStart;
  field.setRangeText(text.slice(0, room), field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(new InputEvent("input", event));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Types key by key, and stops when the field loses the focus, or when Enter has made it another record's. */
export async function* typeKeys(field: HTMLElement, text: string): Moves<void> {
  const keys = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  if (keys.length > MOST_KEYS) return yield* insertText(field, text);
  for (const [sent, typed] of keys.entries()) {
    const isLast = sent === keys.length - 1;
    const focused = focusedElement();
    if (focused instanceof HTMLElement && rendersAnew(field, focused)) field = focused;
    const hasMovedOn = keys[sent - 1] === "\n" && field instanceof HTMLInputElement && !keepsRecord();
    try {
      const isLost =
        hasMovedOn ||
        !hasFocus(field) ||
        (!(yield* sendTo(field, { typed }, { settles: isLast, isLast })) && !/[\n\t]/.test(typed));
      if (isLost) throw new Stop({ problem: "changed" });
    } catch (stop) {
      throw sent && stop instanceof Stop ? new Stop({ kind: "lostFocus", sent, of: keys.length }) : stop;
    }
  }
}

/** Replaces a field's text. It is sent again, key by key, only if the field kept it from arriving at all. */
export async function* replaceAllText(field: HTMLElement, text: string): Moves<void> {
  await placeCaret(field, false);
  const [before, changes] = [textOf(field), changeCount()];
  if (!before && !text) return;
  let hasArrived = false;
  const hearing = new AbortController();
  addEventListener("input", () => (hasArrived = true), { capture: true, signal: hearing.signal });
  const words = document.body.textContent;
  try {
    yield* insertText(field, text);
  } finally {
    hearing.abort();
  }
  const isUntouched =
    !hasArrived && textOf(field) === before && (changeCount() === changes || document.body.textContent === words);
  if (
    !isUntouched ||
    !isTextField(field) ||
    focusedElement() !== field ||
    text.includes("\n") ||
    text === before ||
    text.length > 40
  )
    return;
  field.select();
  if (before) yield* sendTo(field, { key: "Backspace" }, { settles: false });
  yield* typeKeys(field, text);
}

/** What the page said around a field before text was entered, to tell later whether it took the text. */
export function pageWords() {
  const alarms = [...document.querySelectorAll("[role=alert],[class*=error],[class*=invalid]")].filter((part) =>
    part.checkVisibility(),
  );
  return { all: document.body?.textContent ?? "", alarms: alarms.map((part) => part.textContent).join() };
}

/**
 * Compares what a field holds with what it should. A difference is a note, or a failure if text was cut or refused.
 * @param page as it was before
 */
export function judgeText(
  field: HTMLElement,
  { before, now, wanted }: { before: string; now: string; wanted: string },
  page?: ReturnType<typeof pageWords>,
): Note | undefined {
  const collapses = getComputedStyle(field).whiteSpaceCollapse === "collapse";
  const exact = (text: string) =>
    isTextField(field) || !page
      ? text
      : text
          .split("\n")
          .map((line) => (collapses ? squeeze(line) : line.trimEnd()))
          .join("\n")
          .trimEnd();
  const letters = (text: string) =>
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s\p{P}\p{Sc}\p{Sm}]/gu, "");
  if (exact(now) === exact(wanted)) return undefined;
  const holds = masked(field, now);
  if (!now && page && !field.matches("[aria-invalid=true]")) {
    const after = pageWords();
    const isRepeated = after.all.split(wanted.trim()).length > page.all.split(wanted.trim()).length;
    if (after.all !== page.all && (isRepeated || after.alarms === page.alarms)) return { kind: "taken" };
  }
  const isSameFigure =
    /^-?\d*\.?\d+$/.test(wanted.trim()) && Number(now.replace(/[^\d.-]/g, "") || NaN) === Number(wanted);
  const isCut = letters(now).length < letters(wanted).length || (field.role === "spinbutton" && /\d/.test(wanted));
  if (!isSameFigure && (now === before ? letters(now) !== letters(wanted) || !letters(now) || !page : isCut))
    throw new Stop({ kind: "rejected", holds });
  return { kind: "changed", holds };
}
