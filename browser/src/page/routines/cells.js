// Cells of a grid, which have no field until they are opened.

import { isDisabled, takesText } from "../controls.js";
import { elementAt, focusedElement, holds, shownText } from "../dom.js";
import { hasClassWord } from "../shells.js";
import { intersect, plainBox } from "../sight.js";
import { POPUP_MS, Stop, byScript, clickOn, hasFocus, sendTo, until } from "./moves.js";
import { loosely } from "./options.js";
import { isOnShow } from "./popups.js";

/** @template T @typedef {import("./moves.js").Moves<T>} Moves */

const CELLS = "td,[role=gridcell],[role=cell]";
const CELL_EDITORS = "input:not([type=hidden],[type=checkbox],[type=radio]),textarea,select,[role=combobox],[contenteditable=true]";

/** The cell that an element is, or is the plain text of, if clicking that is safe. @param {Element} element */
export function cellAround(element) {
  const cell = element.closest("a[href],button,[role=button],input,select,textarea,[role=combobox]") ? null : element.closest(CELLS);
  const parts = cell ? [cell, ...cell.querySelectorAll("*")] : [];
  // What invites a click and says nothing of editing may do something else, such as delete its row.
  const mayAct = parts.some((part) => getComputedStyle(part).cursor === "pointer") && !parts.some((part) => hasClassWord(part, /^(edit|editable|editing)$/) || part.hasAttribute("data-edit"));
  return cell && !mayAct ? cell : undefined;
}

/** Opens a cell, has `enter` give its editor the value, and commits that. @param {Element} cell @param {string} value @param {(editor: HTMLElement) => Moves<Note | void>} enter @returns {Moves<Note | void>} */
export async function* editCell(cell, value, enter) {
  if (cell.ariaReadOnly === "true" || isDisabled(cell)) throw new Stop({ problem: cell.ariaReadOnly === "true" ? "readonly" : "disabled" });
  const before = shownText(cell);
  const editor = yield* openCell(cell);
  const { left, top, width, height } = plainBox(cell);
  const isOpen = () => editor.isConnected && isOnShow(editor);
  try {
    yield* enter(editor);
  } catch (stop) {
    if (isOpen() && hasFocus(editor)) yield* sendTo(editor, { key: "Escape" });
    throw stop;
  }
  // Enter would submit a form, or break a line.
  const ways = editor.matches("textarea,form *") ? ["leave", "Enter"] : ["Enter", "leave"];
  for (const way of ways) {
    if (!isOpen()) break;
    editor.focus({ preventScroll: true });
    if (way === "leave") yield* byScript(() => editor.blur(), true);
    else if (hasFocus(editor)) yield* sendTo(editor, { key: editor.role === "combobox" || editor.matches("form *") ? "Tab" : way }, { isLast: true });
    await until(() => !isOpen(), POPUP_MS / 4);
  }
  const now = () => shownText(cell.isConnected ? cell : (elementAt(left + width / 2, top + height / 2)?.closest(CELLS) ?? cell));
  if (isOpen() || (await until(() => loosely(now()) === loosely(value)))) return undefined;
  if (now() === before) throw new Stop({ kind: "rejected", holds: before });
  return { kind: "changed", holds: now() };
}

/** @param {Element} cell @returns {Moves<HTMLElement>} */
async function* openCell(cell) {
  const editor = () => {
    const inside = [...cell.querySelectorAll(CELL_EDITORS)].find(isOnShow);
    const focused = focusedElement();
    if (inside || !focused || holds(focused, cell) || !takesText(focused)) return /** @type {HTMLElement | undefined} */ (inside);
    // A grid may float one editor over whichever cell is open.
    const { left, top, right, bottom } = intersect(plainBox(focused), plainBox(cell));
    return right - left > 8 && bottom - top > 8 ? /** @type {HTMLElement} */ (focused) : undefined;
  };
  const isGrid = cell.role === "gridcell";
  const ways = [() => clickOn(cell, { count: isGrid ? 2 : 1 }), () => (isGrid ? sendTo(cell, { key: "F2" }) : clickOn(cell, { count: 2 }))];
  for (const way of ways) {
    if (editor() || (way !== ways[0] && isGrid && !hasFocus(cell))) break;
    yield* way();
    await until(editor, POPUP_MS / 4);
  }
  const opened = editor();
  if (!opened) throw new Stop({ kind: "noEditor" });
  return opened;
}
