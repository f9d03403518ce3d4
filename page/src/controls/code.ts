// Code editors. Each keeps its text to itself, but all give it up to Copy and take it unchanged from Paste.
// Those events are made here, so the system's clipboard is never touched.

import { focusedElement } from "../dom/elements.ts";
import { flattenRichText, linesInView } from "../reading/editors.ts";
import { Stop, byScript, giveFocus, hasFocus, sendTo, until, type Moves } from "./moves.ts";

const KEY_CODES = { a: 65, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };
/** An editor may ask its language services before it pastes. */
const PASTE_MS = 3000;
/** Each round of moving the caret ends nearer; wrapped lines take the most. */
const MOST_ROUNDS = 200;

/** Whether the editor took the key. */
function strike(
  editor: Element,
  key: keyof typeof KEY_CODES,
  { command = false, shiftKey = false }: { command?: boolean; shiftKey?: boolean } = {},
) {
  const isMac = navigator.platform.startsWith("Mac");
  const name = isMac && command && key !== "a" ? (key === "Home" ? "ArrowUp" : "ArrowDown") : key;
  const init = {
    key: name,
    code: name === "a" ? "KeyA" : name,
    keyCode: KEY_CODES[name],
    ctrlKey: command && !isMac,
    metaKey: command && isMac,
    shiftKey,
    bubbles: true,
    cancelable: true,
    composed: true,
  };
  const isTaken = !editor.dispatchEvent(new KeyboardEvent("keydown", init));
  editor.dispatchEvent(new KeyboardEvent("keyup", init));
  return isTaken;
}

/** The selected text, or nothing if the editor does not say. */
function copied(editor: Element) {
  const clipboardData = new DataTransfer();
  editor.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  // Some leave the copying to the browser, and keep the selection in their textarea for it.
  const left =
    editor instanceof HTMLTextAreaElement ? editor.value.slice(editor.selectionStart, editor.selectionEnd) : "";
  return (clipboardData.getData("text/plain") || left).replaceAll("\r\n", "\n");
}

/** Whether the page took it. */
export function paste(editor: Element, text: string, html?: string) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  if (html) clipboardData.setData("text/html", html);
  return !editor.dispatchEvent(
    new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

/** An editable element that leaves Select All to the browser has all of its text in the DOM. */
export function keepsOwnSelection(editor: HTMLElement) {
  giveFocus(editor);
  return !editor.isContentEditable || strike(editor, "a", { command: true });
}

/** The whole text, which is left selected. Nothing if the editor will not give it. */
function selectAndCopy(editor: HTMLElement) {
  giveFocus(editor);
  if (!strike(editor, "a", { command: true })) return undefined;
  const text = copied(editor);
  // With nothing selected, editors copy the caret's line.
  return text === "\n" ? "" : text || (linesInView(editor).trim().length > 80 ? undefined : "");
}

/**
 * The whole text, or else the lines in view; nothing if the DOM has it all. The caret ends at the end if the
 * editor had the focus, and else at the start.
 */
export function readCode(editor: HTMLElement) {
  const [focused, hadFocus] = [focusedElement(), hasFocus(editor)];
  editor.focus({ preventScroll: true });
  const isWindowed = !hasFocus(editor) || keepsOwnSelection(editor);
  const text = isWindowed && hasFocus(editor) ? selectAndCopy(editor) : undefined;
  if (text !== undefined) strike(editor, hadFocus ? "End" : "Home", { command: true });
  if (!hadFocus) editor.blur();
  if (!hadFocus && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  if (!isWindowed) return undefined;
  return {
    text: text ?? (editor.isContentEditable ? flattenRichText(editor).text : linesInView(editor)),
    isWhole: text !== undefined,
  };
}

/** The whole text, with the caret left at its end. */
export function wholeCode(editor: HTMLElement) {
  const text = selectAndCopy(editor);
  strike(editor, "End", { command: true });
  if (text === undefined) throw new Stop({ kind: "unreadable" });
  return text;
}

/** Puts `text` in place of the selection. */
export async function* pasteCode(editor: HTMLElement, text: string): Moves<void> {
  if (!text) return void (yield* sendTo(editor, { key: "Backspace" }));
  const drawn = linesInView(editor);
  let isTaken = false;
  yield* byScript(() => (isTaken = hasFocus(editor) && paste(editor, text)));
  if (!isTaken) yield* sendTo(editor, { text });
  await until(() => linesInView(editor) !== drawn, isTaken ? PASTE_MS / 10 : 0);
}

/** Sets the text, or adds to it, and gives what the editor held before and holds now. */
export async function* writeCode(
  editor: HTMLElement,
  text: string,
  appends: boolean,
): Moves<{ before: string; now: string }> {
  const before = wholeCode(editor);
  if (!appends && text !== before) strike(editor, "a", { command: true });
  if (appends ? text : text !== before) yield* pasteCode(editor, text);
  return { before, now: editor.isConnected ? wholeCode(editor) : text };
}

/** Selects a stretch of the text with the arrow keys. */
export function selectCode(editor: HTMLElement, whole: string, start: number, end: number) {
  strike(editor, "Home", { command: true });
  if (start) {
    extendOver(editor, whole.slice(0, start));
    strike(editor, "ArrowRight");
  }
  extendOver(editor, whole.slice(start, end));
  if (copied(editor) !== whole.slice(start, end)) throw new Stop({ kind: "stuck", what: "caret" });
}

/** A key may move by a wrapped line, a tab stop or a fold, so Copy tells after each run how far the selection has come. */
function extendOver(editor: HTMLElement, text: string) {
  const extend = (key: keyof typeof KEY_CODES, times: number) => {
    for (let count = 0; count < times; count++) strike(editor, key, { shiftKey: true });
    return copied(editor).length;
  };
  let [reached, movesByLines] = [extend("ArrowRight", 1), true];
  for (let round = 0; reached !== text.length && round < MOST_ROUNDS; round++) {
    const lines = text.slice(reached).split("\n").length - 1;
    const from = reached;
    if (reached > text.length) reached = extend("ArrowLeft", Math.ceil((reached - text.length) / 2));
    else if (lines && movesByLines) movesByLines = (reached = extend("ArrowDown", lines)) > from;
    else reached = extend("ArrowRight", Math.ceil((text.length - reached) / 2));
  }
}
