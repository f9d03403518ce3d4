// A code in a row of one-character boxes. The page often sends it as soon as every box is full.

import { focusedElement } from "../dom/elements.ts";
import { markSecret } from "../reading/secrets.ts";
import { nextFrame } from "../waiting/quiet.ts";
import { codeBoxesAround } from "../reading/widgets.ts";
import { Stop, giveFocus, sendTo, type Moves } from "./moves.ts";

export async function* enterCode(boxes: HTMLInputElement[], text: string): Moves<Note | void> {
  const code = text.length === boxes.length ? [...text] : [...text.replace(/[\s-]/g, "")];
  if (code.length && code.length !== boxes.length)
    throw new Stop({ kind: "codeLength", boxes: boxes.length, given: code.length });
  boxes.forEach(markSecret);
  const reach = (at: number) => {
    // A page may draw its boxes anew for each character.
    const box = boxes[at].isConnected ? boxes[at] : codeBoxesAround(focusedElement() ?? document.body)[at];
    if (!box) throw new Stop({ kind: "lostFocus", sent: at, of: boxes.length });
    giveFocus(box);
    box.select();
    return box;
  };
  // Over an old code, the first character would already make a full one.
  for (let at = boxes.length - 1; at >= 0; at--)
    if (boxes[at].value) yield* sendTo(reach(at), { key: "Backspace" }, { settles: !code.length });
  for (const [at, typed] of code.entries()) {
    const isLast = at === code.length - 1;
    const box = reach(at);
    yield* sendTo(box, { typed }, { settles: isLast, isLast });
    await nextFrame();
    if (!isLast && box.isConnected && !box.value) throw new Stop({ kind: "codeRefused", at: at + 1 });
  }
  const left = boxes.filter((box) => box.isConnected);
  if (!code.length || left.every((box) => box.value)) return undefined;
  if (left.every((box) => !box.value)) return { kind: "taken" };
  throw new Stop({ kind: "codeRefused", at: left.findIndex((box) => !box.value) + 1 });
}
