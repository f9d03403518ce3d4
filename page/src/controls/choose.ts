// `select` on anything but a native select: lists, menus, cascaders, trees and wheels.

import { controlRole, isDisabled, isReadOnly, isTextField, valueOf } from "../reading/controls.ts";
import { focusedElement, holds, lineage } from "../dom/elements.ts";
import { nextFrame } from "../waiting/quiet.ts";
import { choicesOn, hasClassWord } from "../reading/wrappers.ts";
import { plainBox } from "../dom/visibility.ts";
import { POPUP_MS, Stop, clickOn, giveFocus, leaveNote, sendTo, until, type Moves } from "./moves.ts";
import {
  columnAfter,
  expanderOf,
  isChosen,
  isOffLimits,
  loosely,
  opensColumn,
  rowsIn,
  rowsNamed,
  rowsUnder,
  tickOn,
  type Row,
} from "./options.ts";
import { Popup } from "./popups.ts";
import { turnWheel, wheelsIn } from "./wheels.ts";

/** How long options may take to arrive from a server. */
const OPTIONS_MS = 2500;
/** How many screens of a virtual list, or branches of a tree, are looked through. */
const MOST_LOOKS = 80;
const PATH_SEPARATOR = /\s*[/>›»]\s*/;
/** Tags that do not fit are counted instead: "+ 3". */
const HIDDEN_TAGS = /(^|, )\+\s*\d/;

/** What a control shows as its value. */
export function shownValue(control: Element) {
  return isTextField(control) ? control.value || choicesOn(control).join(", ") : valueOf(control, "combobox");
}

function showsChoice(control: Element, value: string) {
  return loosely(shownValue(control)).includes(loosely(value));
}

export async function* choose(control: HTMLElement, values: string[]): Moves<Note | void> {
  const role = playwright.getAriaRole(control) ?? "";
  const isList = /^(listbox|radiogroup|tree|menu)$/.test(role) && control.ariaExpanded === null;
  const isAlwaysOpen =
    isList ||
    (!role.endsWith("box") &&
      [...control.querySelectorAll("[role=radio],[type=radio]")].some((radio) => radio.checkVisibility()));
  if (!isAlwaysOpen && !/^(combobox|input|button|)$/.test(controlRole(control, role)))
    throw new Stop({ kind: "noOptions" });
  const popup = new Popup(control);
  if (isAlwaysOpen) {
    const inPlace = new Chooser(popup, () => [control]);
    yield* inPlace.chooseAll(values);
    if (
      !inPlace.allMarked &&
      control.isConnected &&
      control.querySelector("[aria-selected],[aria-checked],[type=radio]")
    )
      throw new Stop({
        kind: "notKept",
        holds: inPlace
          .rows()
          .filter(isChosen)
          .map(({ label }) => label)
          .join(", "),
      });
    return undefined;
  }
  const before = shownValue(control);
  yield* popup.open();
  const chooser = new Chooser(popup, () => popup.layers());
  yield* orShut(popup, wheelsIn(popup.layers()).length ? chooser.turnAll(values) : chooser.chooseAll(values));
  if (!chooser.labels.every((label) => showsChoice(control, label)) || chooser.usedColumns) yield* popup.confirm();
  yield* popup.shut();
  return await chooser.verdictOn(before);
}

/** A popup that failure left open would cover the page. */
export async function* orShut<T>(popup: Popup, moves: Moves<T>): Moves<T> {
  try {
    return yield* moves;
  } catch (stop) {
    if (stop instanceof Stop) yield* popup.shut();
    throw stop;
  }
}

class Chooser {
  popup;
  layers;
  /** The labels of the rows that were chosen, without those that only led to them. */
  labels: string[] = [];
  /** Whether the list marked each of them as chosen. */
  allMarked = true;
  /** Whether the choice was put together from several columns, and so waits for an OK. */
  usedColumns = false;
  /** The last text that was searched for. */
  typed = "";
  /** Every label that was on show, for the error. */
  seen: Set<string> = new Set();

  constructor(popup: Popup, layers: () => Element[]) {
    this.popup = popup;
    this.layers = layers;
  }

  rows() {
    return rowsIn(this.layers());
  }

  async *turnAll(values: string[]): Moves<void> {
    const wheels = () => wheelsIn(this.layers());
    const parts = values.length === 1 && wheels().length > 1 ? values[0].split(/\s*[/>:]\s*|\s+/) : values;
    for (const [at, value] of (wheels().length === 1 ? [values.join(" ")] : parts).entries()) {
      if (!wheels()[at]) throw new Stop({ kind: "noOption", value, options: [] });
      this.labels.push(yield* turnWheel(wheels()[at], value));
    }
    [this.usedColumns, this.allMarked] = [true, false];
  }

  /** Each value is a level below the one before, if that one leads on, and otherwise one more choice. */
  async *chooseAll(given: string[]): Moves<void> {
    // Words that were meant as one label, but not quoted.
    const isOneLabel = given.length > 1 && rowsNamed(this.rows(), given.join(" ")).length > 0;
    const isPath = (value: string) =>
      !rowsNamed(this.rows(), value).length && rowsNamed(this.rows(), value.split(PATH_SEPARATOR)[0]).length > 0;
    yield* this.rewind(given[0].split(PATH_SEPARATOR)[0]);
    const values = isOneLabel
      ? [given.join(" ")]
      : given.flatMap((value) => (isPath(value) ? value.split(PATH_SEPARATOR) : [value]));
    let below: ((rows: Row[]) => Row[]) | undefined;
    for (const [at, value] of values.entries()) {
      if (at && !this.layers().length) yield* this.popup.open();
      const row = yield* this.find(value, below);
      if (isOffLimits(row)) throw new Stop({ kind: "optionDisabled", value });
      const next = values.at(at + 1);
      const wasBelow = !!below;
      below = next === undefined ? undefined : yield* this.descend(row, next);
      if (!below) below = yield* this.pick(row, wasBelow, next);
    }
  }

  /** A cascader with a tab for each level opens on its last. */
  async *rewind(first: string): Moves<void> {
    const tab = this.layers()
      .map((layer) => layer.querySelector("[role=tab]"))
      .find(Boolean);
    if (
      tab?.ariaSelected === "false" &&
      (!rowsNamed(this.rows(), first).length ||
        loosely(shownValue(this.popup.control)).startsWith(loosely(tab.textContent ?? "")))
    )
      yield* clickOn(tab);
  }

  /** Opens a row that leads on to `next`, and tells where to look for that. */
  async *descend(row: Row, next: string): Moves<((rows: Row[]) => Row[]) | undefined> {
    if (row.element.closest("[role=treeitem]")) {
      const expander = expanderOf(row);
      if (expander) yield* clickOn(expander);
      const under = (rows: Row[]) => rowsUnder(rows, row);
      if (expander) await until(() => under(this.rows()).length);
      return rowsNamed(under(this.rows()), next).length ? under : undefined;
    }
    if (!opensColumn(row)) return undefined;
    yield* clickOn(row.element, { part: row.caption });
    return (rows) => columnAfter(rows, plainBox(row.element).right);
  }

  /** Chooses a row. If that turns out to show another level, tells where to look in it. */
  async *pick(row: Row, isNested: boolean, next: string | undefined): Moves<((rows: Row[]) => Row[]) | undefined> {
    const before = this.rows().map(({ element }) => element);
    // In a multiple select, a second click would take the choice back.
    if (!this.isHeld(row, isNested)) {
      const tick = tickOn(row);
      yield* tick ? clickOn(tick, { isLast: !next }) : clickOn(row.element, { part: row.caption, isLast: !next });
    }
    const isShown = showsChoice(this.popup.control, row.label);
    const level = next === undefined || isShown ? undefined : this.levelAfter(row, before, next);
    if (level) return level;
    this.allMarked &&= row.element.isConnected && isChosen(row);
    // A control shows an option's first line alone.
    this.labels.push(isShown ? row.label : row.texts[0].trim());
    return undefined;
  }

  /** Whether a row is among the control's choices already. A leaf's label may repeat in other branches. */
  isHeld(row: Row, isNested: boolean) {
    const { control } = this.popup;
    if (
      row.element.closest("[role=tabpanel]") &&
      !this.layers().includes(control) &&
      this.layers().some((layer) => layer.querySelector("[role=tab]"))
    )
      return false;
    const isTagged =
      !isNested &&
      !this.isSearching() &&
      shownValue(control)
        .split(", ")
        .some((tag) => loosely(tag) === loosely(row.label));
    // Some lists mark the row under the pointer as selected.
    const marksChoices =
      !!tickOn(row) ||
      hasClassWord(row.element, /^checked$/) ||
      !!row.element.closest("[aria-multiselectable=true]") ||
      HIDDEN_TAGS.test(shownValue(control)) ||
      this.layers().includes(control);
    return isTagged || (isChosen(row) && (marksChoices || showsChoice(control, row.label)));
  }

  /** Where `next` is, if a click on a row with no arrow has led on: to a list in its place, or a column beside it. */
  levelAfter(row: Row, before: Element[], next: string): ((rows: Row[]) => Row[]) | undefined {
    const rows = this.rows();
    const isReplaced = rows.length && !this.isSearching() && !rows.some(({ element }) => before.includes(element));
    if (isReplaced) return (all) => all;
    const { right } = plainBox(row.element);
    if (!row.element.isConnected || isChosen(row) || !rowsNamed(columnAfter(rows, right), next).length)
      return undefined;
    this.usedColumns = true;
    return (all) => columnAfter(all, right);
  }

  /** The field in which typing narrows the list. */
  searchField() {
    const { control, widget } = this.popup;
    const focused = focusedElement();
    const inside = [widget, ...this.layers()].flatMap((box) => [...box.querySelectorAll("input")]);
    const fields = [...(focused && inside.includes(focused as HTMLInputElement) ? [focused] : []), control, ...inside];
    return fields
      .filter(isTextField)
      .find((field) => !isReadOnly(field) && !isDisabled(field) && field.checkVisibility());
  }

  isSearching() {
    return !!this.typed && this.searchField()?.value === this.typed;
  }

  async *search(field: HTMLInputElement | HTMLTextAreaElement, text: string): Moves<void> {
    giveFocus(field);
    field.select();
    this.typed = text;
    if (!text && !field.value) return;
    yield* sendTo(field, text ? { text } : { key: "Backspace" }, { settles: false });
    // Older kits search when a key comes up.
    yield* sendTo(field, { key: "Shift" });
  }

  /** Whether the list makes an option of whatever is typed. */
  async *echoes(field: HTMLInputElement | HTMLTextAreaElement, patience: number): Moves<boolean> {
    const noOption = `${this.typed}~`;
    yield* this.search(field, noOption);
    return await until(() => this.rows().some(({ label }) => label === noOption), patience);
  }

  /** Looks among the rows on show, then those that typing brings up, then down the list and in shut branches. */
  async *find(value: string, below: ((rows: Row[]) => Row[]) | undefined): Moves<Row> {
    const look = () => {
      const rows = (below ?? ((all) => all))(this.rows());
      // What a search shows may be only a notice that it found nothing.
      for (const { label } of rows)
        if (!this.isSearching() || loosely(label).includes(loosely(value))) this.seen.add(label);
      const named = rowsNamed(rows, value);
      const [row, twin] = below || named.length < 2 ? named : columnAfter(named, -Infinity);
      if (twin) throw new Stop({ kind: "twins", value });
      return row;
    };
    this.seen.clear();
    const field = below ? undefined : this.searchField();
    if (!field) await until(() => (below ? look() : this.rows().length), below ? POPUP_MS * 2 : OPTIONS_MS);
    let row = look();
    const held = this.isSearching() ? "" : field?.value;
    if (!row && field) {
      const hadRows = this.rows().some(({ element }) => getComputedStyle(element).cursor === "pointer");
      const options = [...this.seen];
      yield* this.search(field, value);
      const asked = performance.now();
      row = await until(look, hadRows ? POPUP_MS * 2 : OPTIONS_MS);
      if (hadRows && row?.label === value) {
        // The list should answer a second search about as fast as it did the first.
        if (yield* this.echoes(field, (performance.now() - asked) * 2)) leaveNote({ kind: "anyText", value, options });
        yield* this.search(field, value);
        row = await until(look, OPTIONS_MS);
      }
      // A search may go by what a person does not see, such as the option's key.
      if (!row) yield* this.search(field, "");
    }
    row ??= look() ?? (await this.scrollFor(look, below));
    for (let looks = 0; !row && looks < MOST_LOOKS; looks++) {
      const expander = this.rows().map(expanderOf).find(Boolean);
      if (!expander) break;
      yield* clickOn(expander);
      row = look();
    }
    if (!row && field && held) yield* this.search(field, held);
    if (!row) throw new Stop({ kind: "noOption", value, options: [...this.seen], chosen: this.labels });
    // A list that is being filtered may still give its elements to other rows.
    await nextFrame();
    return look() ?? row;
  }

  /** A virtual list has only the rows in view. */
  async scrollFor(look: () => Row | undefined, below: ((rows: Row[]) => Row[]) | undefined) {
    const first = (below ?? ((all) => all))(this.rows()).at(0);
    const hasMore = (box: Element) =>
      box.scrollHeight > box.clientHeight + 8 &&
      getComputedStyle(box).overflowY !== "visible" &&
      this.layers().some((layer) => holds(layer, box));
    const list = first && lineage(first.element).find(hasMore);
    for (
      let top = 0, looks = 0;
      list && top < list.scrollHeight && looks < MOST_LOOKS;
      top += list.clientHeight * 0.9, looks++
    ) {
      list.scrollTo({ top, behavior: "instant" });
      await nextFrame(POPUP_MS);
      await nextFrame();
      const row = look();
      if (row) return row;
    }
    return undefined;
  }

  /**
   * Whether the control took what was chosen.
   * @param before its value
   */
  async verdictOn(before: string): Promise<Note | void> {
    const { control } = this.popup;
    const showsAll = () =>
      this.labels.every(
        (label) => showsChoice(control, label) || (/^\d+/.test(label) && showsChoice(control, String(parseInt(label)))),
      );
    const holdsValue = isTextField(control) || (control.role === "combobox" && !!before);
    if (!control.isConnected || (await until(showsAll, holdsValue && !this.allMarked ? POPUP_MS : 0)) || !holdsValue)
      return undefined;
    const now = shownValue(control);
    if (HIDDEN_TAGS.test(now) && (this.allMarked || now !== before)) return undefined;
    if (now === before && !this.allMarked) throw new Stop({ kind: "notKept", holds: now });
    return now === before ? undefined : { kind: "shows", holds: now };
  }
}
