// Code editors. Each keeps its text to itself, but all give it up to Copy and take it unchanged from Paste.
// Those events are made here, so the system's clipboard is never touched.

import { focusedElement, hasFocus } from "../dom/elements.ts";
import { flattenRichText, linesInView } from "../reading/editors.ts";

const KEY_CODES = { a: 65, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };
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
  return !editor.isContentEditable || strike(editor, "a", { command: true });
}

/** The whole text, which is left selected. Nothing if the editor will not give it. */
function selectAndCopy(editor: HTMLElement) {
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

export function codeText(editor: HTMLElement): CodeText {
  const read = readCode(editor);
  return !read ? "inDom" : read.isWhole ? { whole: read.text.toWellFormed() } : "withheld";
}

/** A stretch of the text is selected with the arrow keys. Tells whether that worked. */
export function placeCaretInCode(editor: HTMLElement, caret: "all" | "end" | { between: number[] }) {
  const whole = typeof caret === "object" ? (selectAndCopy(editor) ?? "") : "";
  strike(editor, caret === "all" ? "a" : caret === "end" ? "End" : "Home", { command: true });
  if (typeof caret !== "object") return true;
  const [start, end] = caret.between;
  if (start) {
    extendOver(editor, whole.slice(0, start));
    strike(editor, "ArrowRight");
  }
  extendOver(editor, whole.slice(start, end));
  return copied(editor) === whole.slice(start, end);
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
