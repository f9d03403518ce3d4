// Wheel pickers: columns that slide behind a window, where the row in the middle is the one chosen.

import { hasClassWord } from "../reading/wrappers.ts";
import { plainBox } from "../dom/visibility.ts";
import { Stop, atRest, byScript, clickOn, type Moves } from "./moves.ts";
import { isOffLimits, rowsIn, rowsNamed, type Row } from "./options.ts";
import { isOnShow } from "./popups.ts";

function middleOf(element: Element) {
  const { top, bottom } = plainBox(element);
  return (top + bottom) / 2;
}

/** The window of each wheel, from left to right. */
export function wheelsIn(layers: Element[]) {
  const isWheel = (list: Element) => {
    const frame = list.parentElement;
    if (!frame || !list.firstElementChild || !isOnShow(list) || !/hidden|clip/.test(getComputedStyle(frame).overflowY))
      return false;
    const rowHeight = plainBox(list.children[0]).height;
    const isNamed = [frame, list].some((box) => hasClassWord(box, /^(picker|wheel|column|roller)$/));
    return isNamed && rowHeight > 0 && frame.clientHeight > rowHeight * 2.5 && !list.querySelector("table,[role=grid]");
  };
  const sliding = layers.flatMap((layer) => [...layer.querySelectorAll("[style*=translate]")]);
  return sliding
    .filter(isWheel)
    .flatMap((list) => list.parentElement ?? [])
    .toSorted((a, b) => plainBox(a).left - plainBox(b).left);
}

/**
 * Brings the row that `value` names to the middle of a wheel.
 * @returns the row's label
 */
export async function* turnWheel(
  wheel: Element,
  value: string,
  otherwise: (rows: Row[]) => Row[] = () => [],
): Moves<string> {
  const rows = rowsIn([wheel]);
  const [row, twin] = [rowsNamed(rows, value), otherwise(rows)].find((named) => named.length) ?? [];
  if (!row) throw new Stop({ kind: "noOption", value, options: rows.map(({ label }) => label) });
  if (twin) throw new Stop({ kind: "twins", value });
  if (isOffLimits(row)) throw new Stop({ kind: "optionDisabled", value });
  const distance = ({ element }: Row) => Math.abs(middleOf(element) - middleOf(wheel));
  const isThere = async () => (await atRest(row.element), distance(row) < plainBox(row.element).height / 2);
  const isInWindow = (other: Row) => distance(other) < (wheel.clientHeight - plainBox(other.element).height) / 2 + 2;
  if (await isThere()) return row.label;
  // The pointer cannot reach a row outside the window, and many wheels turn only for a finger.
  if (!isInWindow(row)) yield* byScript(() => (row.element as HTMLElement).click());
  for (let last = Infinity; !(await isThere());) {
    const nearest = rows
      .filter(isInWindow)
      .toSorted(
        (a, b) =>
          Math.abs(middleOf(a.element) - middleOf(row.element)) - Math.abs(middleOf(b.element) - middleOf(row.element)),
      )[0];
    if (!nearest || distance(row) >= last) throw new Stop({ kind: "stuck", what: "wheel" });
    last = distance(row);
    yield* clickOn(nearest.element);
  }
  return row.label;
}
