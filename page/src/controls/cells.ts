// Cells of a grid, which have no field until they are opened.

import { isDisabled, takesText } from "../reading/controls.ts";
import { elementAt, focusedElement, holds, shownText } from "../dom/elements.ts";
import { hasClassWord } from "../reading/wrappers.ts";
import { intersect, plainBox } from "../dom/visibility.ts";
import { POPUP_MS, Stop, byScript, clickOn, hasFocus, sendTo, until, type Moves } from "./moves.ts";
import { loosely } from "./options.ts";
import { isOnShow } from "./popups.ts";

const CELLS = "td,[role=gridcell],[role=cell]";
const CELL_EDITORS =
  "input:not([type=hidden],[type=checkbox],[type=radio]),textarea,select,[role=combobox],[contenteditable=true]";

/** The cell that an element is, or is the plain text of, if clicking that is safe. */
export function cellAround(element: Element) {
  const cell = element.closest("a[href],button,[role=button],input,select,textarea,[role=combobox]")
    ? null
    : element.closest(CELLS);
  const parts = cell ? [cell, ...cell.querySelectorAll("*")] : [];
  // What invites a click and says nothing of editing may do something else, such as delete its row.
  const mayAct =
    parts.some((part) => getComputedStyle(part).cursor === "pointer") &&
    !parts.some((part) => hasClassWord(part, /^(edit|editable|editing)$/) || part.hasAttribute("data-edit"));
  return cell && !mayAct ? cell : undefined;
}

/** Opens a cell, has `enter` give its editor the value, and commits that. */
export async function* editCell(
  cell: Element,
  value: string,
  enter: (editor: HTMLElement) => Moves<Note | void>,
): Moves<Note | void> {
  if (cell.ariaReadOnly === "true" || isDisabled(cell))
    throw new Stop({ problem: cell.ariaReadOnly === "true" ? "readonly" : "disabled" });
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
    else if (hasFocus(editor))
      yield* sendTo(
        editor,
        { key: editor.role === "combobox" || editor.matches("form *") ? "Tab" : way },
        { isLast: true },
      );
    await until(() => !isOpen(), POPUP_MS / 4);
  }
  const now = () =>
    shownText(cell.isConnected ? cell : (elementAt(left + width / 2, top + height / 2)?.closest(CELLS) ?? cell));
  if (isOpen() || (await until(() => loosely(now()) === loosely(value)))) return undefined;
  if (now() === before) throw new Stop({ kind: "rejected", holds: before });
  return { kind: "changed", holds: now() };
}

async function* openCell(cell: Element): Moves<HTMLElement> {
  const editor = () => {
    const inside = [...cell.querySelectorAll(CELL_EDITORS)].find(isOnShow);
    const focused = focusedElement();
    if (inside || !focused || holds(focused, cell) || !takesText(focused)) return inside as HTMLElement | undefined;
    // A grid may float one editor over whichever cell is open.
    const { left, top, right, bottom } = intersect(plainBox(focused), plainBox(cell));
    return right - left > 8 && bottom - top > 8 ? (focused as HTMLElement) : undefined;
  };
  const isGrid = cell.role === "gridcell";
  const ways = [
    () => clickOn(cell, { count: isGrid ? 2 : 1 }),
    () => (isGrid ? sendTo(cell, { key: "F2" }) : clickOn(cell, { count: 2 })),
  ];
  for (const way of ways) {
    if (editor() || (way !== ways[0] && isGrid && !hasFocus(cell))) break;
    yield* way();
    await until(editor, POPUP_MS / 4);
  }
  const opened = editor();
  if (!opened) throw new Stop({ kind: "noEditor" });
  return opened;
}
