// Where `fill`, `type`, `select`, `highlight` and `replace` begin: telling what kind of control has been named.

import { blockedByOverlay } from "../pointing/aim.ts";
import { SET_TYPES, controlRole, isDisabled, isReadOnly, isTextField, takesText } from "../reading/controls.ts";
import { focusedElement } from "../dom/elements.ts";
import { isCodeEditor, linesInView } from "../reading/editors.ts";
import { announce, fieldOf } from "../reading/fields.ts";
import { hasClassWord, opensList, shells } from "../reading/wrappers.ts";
import { codeBoxesAround } from "../reading/widgets.ts";
import { enterCode } from "./boxes.ts";
import { cellAround, editCell } from "./cells.ts";
import { choose, orShut } from "./choose.ts";
import { keepsOwnSelection, pasteCode, selectCode, wholeCode, writeCode } from "./code.ts";
import { enterMoments, momentsIn } from "./dates.ts";
import { Stop, byScript, until, type Moves } from "./moves.ts";
import { chooseNatively } from "./native.ts";
import { Popup, isOnShow } from "./popups.ts";
import { rate, ratingAround, slide } from "./sliders.ts";
import {
  insertText,
  judgeText,
  masked,
  pageWords,
  placeCaret,
  replaceAllText,
  selectText,
  textOf,
  typeKeys,
} from "./text.ts";

export type Routine = Moves<Note | void>;

const COLOUR = /^#[\da-f]{6}$/i;

/** What `api.js` can begin, by name. */
export const routines: Record<string, (element: HTMLElement, ...texts: string[]) => Routine> = {
  fill: fillControl,
  type: typeInto,
  typeAtFocus,
  select: selectIn,
  highlight: highlightIn,
  replace: replaceIn,
};

function demandWritable(field: HTMLElement) {
  if (!takesText(field)) throw new Stop({ problem: "unsuitable" });
  const refusal = isDisabled(field)
    ? { problem: "disabled" as const }
    : isReadOnly(field)
      ? { problem: "readonly" as const }
      : blockedByOverlay(field);
  if (refusal) throw new Stop(refusal);
}

function isWindowed(field: HTMLElement) {
  return isCodeEditor(field) && keepsOwnSelection(field);
}

/** Whether a control that takes no text shows any sign of opening something. */
function opensPicker(control: HTMLElement) {
  if (controlRole(control, playwright.getAriaRole(control) ?? "") === "combobox") return true;
  const around = [control, ...shells(control)];
  return (
    isTextField(control) &&
    (!!control.closest("[role=button]") ||
      around.some(
        (box) =>
          box.hasAttribute("aria-haspopup") ||
          getComputedStyle(box).cursor === "pointer" ||
          hasClassWord(box, /^(picker|select|cascader)$/),
      ))
  );
}

async function* fillControl(element: HTMLElement, given: string): Routine {
  const text = given.replace(/\r\n?/g, "\n");
  const field = fieldOf(element);
  const rating = ratingAround(element);
  const cell = cellAround(field);
  if (field instanceof HTMLSelectElement) return yield* chooseNatively(field, [text]);
  if (rating) return yield* rate(rating, text);
  if (
    field instanceof HTMLInputElement &&
    (SET_TYPES.has(field.type) || field.type === "number") &&
    !codeBoxesAround(field).length
  )
    return yield* fillFormatted(field, text);
  if (controlRole(field, playwright.getAriaRole(field) ?? "") === "slider") return yield* slide(field, text);
  if (cell && !takesText(field)) return yield* editCell(cell, text, (editor) => fillControl(editor, text));
  const isTypable = takesText(field) && !isReadOnly(field);
  if (!isTypable && COLOUR.test(text)) return yield* pickColour(field, text);
  const moments = field instanceof HTMLInputElement || (!isTypable && opensPicker(field)) ? momentsIn(text) : [];
  if (!isTypable && moments.length) return void (yield* enterMoments(field, text, moments));
  if (!isTypable && text && opensPicker(field)) return yield* choose(field, [text]);
  demandWritable(field);
  const boxes = codeBoxesAround(field);
  if (boxes.length && text.length !== 1) return yield* enterCode(boxes, text);
  if (isWindowed(field)) return judgeText(field, { ...(yield* writeCode(field, text, false)), wanted: text });

  const [before, page] = [textOf(field), pageWords()];
  if (!moments.length) yield* replaceAllText(field, text);
  else if (yield* enterMoments(field, text, moments)) return undefined;
  // A stepper takes a typed figure, and limits it, only when it is left.
  if (field.role === "spinbutton" && field.isConnected)
    yield* byScript(() => (field.blur(), field.focus({ preventScroll: true })), true);
  return field.isConnected
    ? judgeText(
        field,
        { before, now: textOf(field), wanted: field instanceof HTMLInputElement ? text.replaceAll("\n", " ") : text },
        page,
      )
    : undefined;
}

/** An input that takes its value in one fixed form. */
async function* fillFormatted(field: HTMLInputElement, text: string): Routine {
  demandWritable(field);
  const [before, page] = [field.value, pageWords()];
  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = text.trim();
  const isRead =
    field.type === "range"
      ? Number.isFinite(parseFloat(text))
      : field.type === "color"
        ? COLOUR.test(text.trim())
        : !!trial.value || !text;
  if (!isRead) throw new Stop({ kind: "form", form: field.type, holds: masked(field, before) });
  if (
    field.type === "range" &&
    (parseFloat(text) < Number(field.min || 0) || parseFloat(text) > Number(field.max || 100))
  ) {
    throw new Stop({
      kind: "outOfRange",
      least: Number(field.min || 0),
      most: Number(field.max || 100),
      holds: before,
    });
  }
  if (field.type === "number") {
    yield* replaceAllText(field, trial.value);
    if (field.role === "spinbutton" && field.isConnected)
      yield* byScript(() => (field.blur(), field.focus({ preventScroll: true })), true);
  } else {
    // This world has its own view of the element, so a framework's hook on `value` does not swallow the change.
    yield* byScript(() => (field.focus({ preventScroll: true }), (field.value = trial.value), announce(field)), true);
  }
  return field.isConnected
    ? judgeText(field, { before, now: field.value, wanted: field.type === "color" ? trial.value : text.trim() }, page)
    : undefined;
}

/** A colour picker has a field for the colour's code in its panel. */
async function* pickColour(control: HTMLElement, colour: string): Routine {
  const swatch = [control, control.parentElement, control.parentElement?.parentElement].some((box) =>
    hasClassWord(box, /^colou?r(picker)?$/),
  );
  if (!swatch) throw new Stop({ problem: takesText(control) ? "readonly" : "unsuitable" });
  const popup = new Popup(control);
  yield* popup.open();
  const field = popup
    .layers()
    .flatMap((layer) => [...layer.querySelectorAll("input")])
    .find((input) => input.type === "text" && !input.role && !input.readOnly && isOnShow(input));
  yield* orShut(
    popup,
    (async function* () {
      if (!field) throw new Stop({ problem: "unsuitable" });
      yield* replaceAllText(field, field.parentElement?.textContent?.includes("#") ? colour.slice(1) : colour);
      yield* byScript(() => field.blur());
    })(),
  );
  yield* popup.confirm();
  yield* popup.shut();
  const rgb = `(${[1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)).join(", ")}`;
  const isShown = () =>
    [control, ...control.querySelectorAll("*")].some((part) => getComputedStyle(part).backgroundColor.includes(rgb));
  if (control.isConnected && !(await until(isShown))) throw new Stop({ kind: "notKept", holds: "" });
}

async function* selectIn(element: HTMLElement, ...values: string[]): Routine {
  const field = fieldOf(element);
  const cell = cellAround(field);
  if (field instanceof HTMLSelectElement) return yield* chooseNatively(field, values);
  if (cell && !takesText(field) && !field.querySelector("[role=radio],[type=radio]"))
    return yield* editCell(cell, values.join(" "), (editor) => selectIn(editor, ...values));
  const moments = field instanceof HTMLInputElement ? momentsIn(values.join(" ")) : [];
  if (
    moments.some(({ date, time }) => date.length || time.length > 2) &&
    !opensList(field) &&
    field.ariaHasPopup !== "listbox"
  )
    return yield* fillControl(field, values.join(" "));
  return yield* choose(field.matches("[type=radio]") ? element : field, values);
}

async function* typeInto(element: HTMLElement, given: string): Routine {
  const [field, text] = [fieldOf(element), given.replace(/\r\n?/g, "\n")];
  if (field instanceof HTMLInputElement && SET_TYPES.has(field.type)) return yield* fillFormatted(field, text);
  demandWritable(field);
  const boxes = codeBoxesAround(field);
  if (boxes.length && text.length > 1) return yield* enterCode(boxes, text);
  if (isWindowed(field)) {
    const { before, now } = yield* writeCode(field, text, true);
    return judgeText(field, { before, now, wanted: before + text });
  }
  await placeCaret(field, true);
  const [before, page] = [textOf(field), pageWords()];
  yield* typeKeys(field, text);
  // Enter may have sent the text, and emptied the field.
  if (!field.isConnected || text.endsWith("\n")) return undefined;
  const now = textOf(field);
  return now !== before && now.endsWith(text)
    ? undefined
    : judgeText(field, { before, now, wanted: before + text }, page);
}

/** At the caret, or in place of the selection. */
async function* typeAtFocus(_: HTMLElement, given: string): Routine {
  const [field, text] = [(focusedElement() ?? document.body) as HTMLElement, given.replace(/\r\n?/g, "\n")];
  if (!takesText(field)) {
    if (field === document.body) throw new Stop({ kind: "noFocus" });
    return yield* typeKeys(field, text);
  }
  demandWritable(field);
  const boxes = codeBoxesAround(field);
  if (boxes.length && text.length > 1) return yield* enterCode(boxes, text);
  if (!text) return undefined;
  // Typed brackets would be closed, and typed lines indented.
  const isCode = isCodeEditor(field);
  const shown = () => (isCode ? linesInView(field) : textOf(field));
  const [before, page] = [shown(), pageWords()];
  const isOverSame = String(getSelection()) === text;
  yield* isCode ? pasteCode(field, text) : typeKeys(field, text);
  if (
    field.isConnected &&
    shown() === before &&
    !isOverSame &&
    !text.endsWith("\n") &&
    text.trim() &&
    (isCode ? !before.includes(text) : pageWords().all === page.all)
  )
    throw new Stop({ kind: "rejected", holds: masked(field, before) });
  return undefined;
}

/** Where the one `part` of a text is. */
function onlyPlaceOf(field: HTMLElement, whole: string, part: string): [number, number] {
  // Rich text may have any run of white space where a person sees one space.
  const pattern =
    field.isContentEditable && !isCodeEditor(field)
      ? part.split(/\s+/).map(RegExp.escape).join("\\s+")
      : RegExp.escape(part);
  const places = part ? [...whole.matchAll(new RegExp(pattern, "g"))] : [];
  if (places.length === 1) return [places[0].index, places[0].index + places[0][0].length];
  const isOpen = masked(field, whole) === whole.toWellFormed();
  const around = ({ index, 0: found }: RegExpExecArray) =>
    whole.slice(Math.max(0, index - 20), index + found.length + 20).toWellFormed();
  throw new Stop({ kind: "places", count: places.length, around: isOpen ? places.slice(0, 5).map(around) : [] });
}

/** Text that cannot be edited can be selected too. */
async function* highlightIn(element: HTMLElement, part: string): Routine {
  const field = fieldOf(element);
  if (isDisabled(field)) throw new Stop({ problem: "disabled" });
  const isCode = isWindowed(field);
  const whole = isCode ? wholeCode(field) : textOf(field);
  const [start, end] = onlyPlaceOf(field, whole, part.replace(/\r\n?/g, "\n"));
  if (isCode) selectCode(field, whole, start, end);
  else await selectText(field, start, end);
  // Toolbars follow the selection.
  yield* byScript(() => {});
}

async function* replaceIn(element: HTMLElement, old: string, given: string): Routine {
  const [field, text] = [fieldOf(element), given.replace(/\r\n?/g, "\n")];
  demandWritable(field);
  const isCode = isWindowed(field);
  const before = isCode ? wholeCode(field) : textOf(field);
  const [start, end] = onlyPlaceOf(field, before, old.replace(/\r\n?/g, "\n"));
  const wanted = before.slice(0, start) + text + before.slice(end);
  if (isCode) return judgeText(field, { ...(yield* writeCode(field, wanted, false)), wanted });
  const page = pageWords();
  await selectText(field, start, end);
  yield* insertText(field, text);
  return field.isConnected ? judgeText(field, { before, now: textOf(field), wanted }, page) : undefined;
}
