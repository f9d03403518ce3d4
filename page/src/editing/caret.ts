// Giving a field the focus, and selecting in it.

import { focusedElement, hasFocus } from "../dom/elements.ts";
import { isTextField, takesText } from "../reading/controls.ts";
import { flattenRichText, isCodeEditor } from "../reading/editors.ts";
import { nextFrame } from "../waiting/quiet.ts";
import { keepsOwnSelection, placeCaretInCode } from "./code.ts";

/** Tells whether the caret is where it should be. */
export async function placeCaret(field: HTMLElement, caret: Exclude<Caret, "untouched" | { onPart: number }>) {
  const isPlainText = typeof caret === "object" && !takesText(field);
  if (!isPlainText && !hasFocus(field)) field.focus({ preventScroll: true });
  if (!isPlainText && !hasFocus(field)) return false;
  if (caret === "kept") return true;
  if (isCodeEditor(field) && keepsOwnSelection(field)) return placeCaretInCode(field, caret);
  if (isTextField(field)) return selectInInput(field, caret);
  // An editor moves its caret when it gets the focus, and hears of a selection only with the next frame.
  await nextFrame();
  if (typeof caret === "object") selectInRichText(field, ...caret.between);
  else getSelection()?.selectAllChildren(field);
  if (caret === "end") getSelection()?.modify("move", "forward", "documentboundary");
  await nextFrame();
  return true;
}

/** Email and number inputs have no `setSelectionRange`. */
function selectInInput(field: HTMLInputElement | HTMLTextAreaElement, caret: "all" | "end" | { between: number[] }) {
  field.select();
  if (caret === "end") getSelection()?.modify("move", "forward", "documentboundary");
  if (typeof caret !== "object") return focusedElement() === field;
  const [start, end] = caret.between;
  if (field.selectionStart !== null) {
    field.setSelectionRange(start, end);
  } else {
    getSelection()?.modify("move", "backward", "documentboundary");
    for (let at = 0; at < end; at++) getSelection()?.modify(at < start ? "move" : "extend", "forward", "character");
  }
  return true;
}

function selectInRichText(field: HTMLElement, start: number, end: number) {
  const { runs } = flattenRichText(field);
  const first = runs.find((run) => start < run.start + run.node.length);
  const last = runs.findLast((run) => end > run.start);
  if (!first || !last) return;
  const offsets = [Math.max(0, start - first.start), Math.min(last.node.length, end - last.start)];
  getSelection()?.setBaseAndExtent(first.node, offsets[0], last.node, offsets[1]);
}
