// Where `fill`, `type`, `select`, `highlight` and `replace` begin: telling what kind of control has been named.

import { blockedByOverlay } from "../aim.js";
import { SET_TYPES, controlRole, isDisabled, isReadOnly, isTextField, takesText } from "../controls.js";
import { focusedElement } from "../dom.js";
import { isCodeEditor, linesInView } from "../editors.js";
import { announce, fieldOf } from "../fields.js";
import { hasClassWord, opensList, shells } from "../shells.js";
import { codeBoxesAround } from "../skins.js";
import { enterCode } from "./boxes.js";
import { cellAround, editCell } from "./cells.js";
import { choose, orShut } from "./choose.js";
import { keepsOwnSelection, pasteCode, selectCode, wholeCode, writeCode } from "./code.js";
import { enterMoments, momentsIn } from "./dates.js";
import { Stop, byScript, until } from "./moves.js";
import { chooseNatively } from "./native.js";
import { Popup, isOnShow } from "./popups.js";
import { rate, ratingAround, slide } from "./sliders.js";
import { insertText, judgeText, masked, pageWords, placeCaret, replaceAllText, selectText, textOf, typeKeys } from "./text.js";

/** @typedef {import("./moves.js").Moves<Note | void>} Routine */

const COLOUR = /^#[\da-f]{6}$/i;

/** What `api.js` can begin, by name. @type {Record<string, (element: HTMLElement, ...texts: string[]) => Routine>} */
export const routines = { fill: fillControl, type: typeInto, typeAtFocus, select: selectIn, highlight: highlightIn, replace: replaceIn };

/** @param {HTMLElement} field */
function demandWritable(field) {
  if (!takesText(field)) throw new Stop({ problem: "unsuitable" });
  const refusal = isDisabled(field) ? { problem: /** @type {const} */ ("disabled") } : isReadOnly(field) ? { problem: /** @type {const} */ ("readonly") } : blockedByOverlay(field);
  if (refusal) throw new Stop(refusal);
}

/** @param {HTMLElement} field */
function isWindowed(field) {
  return isCodeEditor(field) && keepsOwnSelection(field);
}

/** Whether a control that takes no text shows any sign of opening something. @param {HTMLElement} control */
function opensPicker(control) {
  if (controlRole(control, playwright.getAriaRole(control) ?? "") === "combobox") return true;
  const around = [control, ...shells(control)];
  return isTextField(control) && (!!control.closest("[role=button]") || around.some((box) => box.hasAttribute("aria-haspopup") || getComputedStyle(box).cursor === "pointer" || hasClassWord(box, /^(picker|select|cascader)$/)));
}

/** @param {HTMLElement} element @param {string} given @returns {Routine} */
async function* fillControl(element, given) {
  const text = given.replace(/\r\n?/g, "\n");
  const field = fieldOf(element);
  const rating = ratingAround(element);
  const cell = cellAround(field);
  if (field instanceof HTMLSelectElement) return yield* chooseNatively(field, [text]);
  if (rating) return yield* rate(rating, text);
  if (field instanceof HTMLInputElement && (SET_TYPES.has(field.type) || field.type === "number") && !codeBoxesAround(field).length) return yield* fillFormatted(field, text);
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
  if (field.role === "spinbutton" && field.isConnected) yield* byScript(() => (field.blur(), field.focus({ preventScroll: true })), true);
  return field.isConnected ? judgeText(field, { before, now: textOf(field), wanted: field instanceof HTMLInputElement ? text.replaceAll("\n", " ") : text }, page) : undefined;
}

/** An input that takes its value in one fixed form. @param {HTMLInputElement} field @param {string} text @returns {Routine} */
async function* fillFormatted(field, text) {
  demandWritable(field);
  const [before, page] = [field.value, pageWords()];
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = text.trim();
  const isRead = field.type === "range" ? Number.isFinite(parseFloat(text)) : field.type === "color" ? COLOUR.test(text.trim()) : !!trial.value || !text;
  if (!isRead) throw new Stop({ kind: "form", form: field.type, holds: masked(field, before) });
  if (field.type === "range" && (parseFloat(text) < Number(field.min || 0) || parseFloat(text) > Number(field.max || 100))) {
    throw new Stop({ kind: "outOfRange", least: Number(field.min || 0), most: Number(field.max || 100), holds: before });
  }
  if (field.type === "number") {
    yield* replaceAllText(field, trial.value);
    if (field.role === "spinbutton" && field.isConnected) yield* byScript(() => (field.blur(), field.focus({ preventScroll: true })), true);
  } else {
    // This world has its own view of the element, so a framework's hook on `value` does not swallow the change.
    yield* byScript(() => (field.focus({ preventScroll: true }), (field.value = trial.value), announce(field)), true);
  }
  return field.isConnected ? judgeText(field, { before, now: field.value, wanted: field.type === "color" ? trial.value : text.trim() }, page) : undefined;
}

/** A colour picker has a field for the colour's code in its panel. @param {HTMLElement} control @param {string} colour @returns {Routine} */
async function* pickColour(control, colour) {
  const swatch = [control, control.parentElement, control.parentElement?.parentElement].some((box) => hasClassWord(box, /^colou?r(picker)?$/));
  if (!swatch) throw new Stop({ problem: takesText(control) ? "readonly" : "unsuitable" });
  const popup = new Popup(control);
  yield* popup.open();
  const field = popup.layers().flatMap((layer) => [...layer.querySelectorAll("input")]).find((input) => input.type === "text" && !input.role && !input.readOnly && isOnShow(input));
  yield* orShut(popup, (async function* () {
    if (!field) throw new Stop({ problem: "unsuitable" });
    yield* replaceAllText(field, field.parentElement?.textContent?.includes("#") ? colour.slice(1) : colour);
    yield* byScript(() => field.blur());
  })());
  yield* popup.confirm();
  yield* popup.shut();
  const rgb = `(${[1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)).join(", ")}`;
  const isShown = () => [control, ...control.querySelectorAll("*")].some((part) => getComputedStyle(part).backgroundColor.includes(rgb));
  if (control.isConnected && !(await until(isShown))) throw new Stop({ kind: "notKept", holds: "" });
}

/** @param {HTMLElement} element @param {string[]} values @returns {Routine} */
async function* selectIn(element, ...values) {
  const field = fieldOf(element);
  const cell = cellAround(field);
  if (field instanceof HTMLSelectElement) return yield* chooseNatively(field, values);
  if (cell && !takesText(field) && !field.querySelector("[role=radio],[type=radio]")) return yield* editCell(cell, values.join(" "), (editor) => selectIn(editor, ...values));
  const moments = field instanceof HTMLInputElement ? momentsIn(values.join(" ")) : [];
  if (moments.some(({ date, time }) => date.length || time.length > 2) && !opensList(field) && field.ariaHasPopup !== "listbox") return yield* fillControl(field, values.join(" "));
  return yield* choose(field.matches("[type=radio]") ? element : field, values);
}

/** @param {HTMLElement} element @param {string} given @returns {Routine} */
async function* typeInto(element, given) {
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
  return now !== before && now.endsWith(text) ? undefined : judgeText(field, { before, now, wanted: before + text }, page);
}

/** At the caret, or in place of the selection. @param {HTMLElement} _ @param {string} given @returns {Routine} */
async function* typeAtFocus(_, given) {
  const [field, text] = [/** @type {HTMLElement} */ (focusedElement() ?? document.body), given.replace(/\r\n?/g, "\n")];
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
  if (field.isConnected && shown() === before && !isOverSame && !text.endsWith("\n") && text.trim() && (isCode ? !before.includes(text) : pageWords().all === page.all)) throw new Stop({ kind: "rejected", holds: masked(field, before) });
  return undefined;
}

/** Where the one `part` of a text is. @param {HTMLElement} field @param {string} whole @param {string} part @returns {[number, number]} */
function onlyPlaceOf(field, whole, part) {
  // Rich text may have any run of white space where a person sees one space.
  const pattern = field.isContentEditable && !isCodeEditor(field) ? part.split(/\s+/).map(RegExp.escape).join("\\s+") : RegExp.escape(part);
  const places = part ? [...whole.matchAll(new RegExp(pattern, "g"))] : [];
  if (places.length === 1) return [places[0].index, places[0].index + places[0][0].length];
  const isOpen = masked(field, whole) === whole.toWellFormed();
  const around = (/** @type {RegExpExecArray} */ { index, 0: found }) => whole.slice(Math.max(0, index - 20), index + found.length + 20).toWellFormed();
  throw new Stop({ kind: "places", count: places.length, around: isOpen ? places.slice(0, 5).map(around) : [] });
}

/** Text that cannot be edited can be selected too. @param {HTMLElement} element @param {string} part @returns {Routine} */
async function* highlightIn(element, part) {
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

/** @param {HTMLElement} element @param {string} old @param {string} given @returns {Routine} */
async function* replaceIn(element, old, given) {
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
