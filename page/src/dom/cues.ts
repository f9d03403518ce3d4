// The words in class names that tell what ARIA leaves unsaid. Every guess from a class goes through this table.

interface Cue {
  words: RegExp;
  /** What a page shows by it that it does not say in ARIA. */
  why: string;
  /** A class that has it. The tests try each. */
  example: string;
}

export const CUES = {
  disabled: { words: /^disabled$/, why: "Drawn controls have no such attribute", example: "item is-disabled" },
  chosen: { words: /^(selected|checked)$/, why: "Many lists mark a choice by class alone", example: "option-selected" },
  checked: { words: /^checked$/, why: "Only a choice is marked so, never a hover", example: "tag--checked" },
  on: { words: /^(checked|on)$/, why: "A drawn switch has no checked state", example: "form-switch on" },
  chosenDay: {
    words: /^(selected|current|this|active|end)$/,
    why: "A calendar marks its day so",
    example: "day-current",
  },
  switch: { words: /^(switch|switchery|toggle)$/, why: "A hidden checkbox is drawn as one", example: "form-switch" },
  tick: { words: /^(checkbox|radio)$/, why: "A row's tick box is often a bare span", example: "tree-checkbox" },
  tickSkin: {
    words: /^(checkbox|radio|switch|switchery|toggle|check|checkable)$/,
    why: "It is drawn in place of a hidden tick box",
    example: "form-check",
  },
  remover: {
    words: /^(close|remove|delete|clear)$/,
    why: "A tag's cross is no part of its select",
    example: "tag__close",
  },
  list: { words: /^(select|cascader)$/, why: "A plain text field is the face of a list", example: "form-select-title" },
  picker: { words: /^((date|time)?picker|date)$/, why: "A plain text field opens a calendar", example: "date-editor" },
  colour: { words: /^colou?r(picker)?$/, why: "A swatch has no role", example: "colorPicker" },
  wheel: { words: /^(picker|wheel|column|roller)$/, why: "A wheel has no role", example: "picker-column" },
  leadsOn: {
    words: /^(expand|arrow|chevron)$/,
    why: "A cascader's row has an icon, and no state",
    example: "icon-arrow-right",
  },
  expander: {
    words: /^(expand|expander|switcher|toggle|toggler|arrow|caret)$/,
    why: "A click on a tree's caption would choose it",
    example: "tree-switcher",
  },
  leaf: { words: /^(leaf|noop)$/, why: "A leaf keeps the room of an arrow", example: "is-leaf" },
  confirms: { words: /^confirm$/, why: "A picker's OK may be in any language", example: "picker__confirm" },
  editable: {
    words: /^(edit|editable|editing)$/,
    why: "A cell's pointer may mean anything else",
    example: "editable-cell",
  },
  placeholder: { words: /^placeholder$/, why: "A drawn select has no such attribute", example: "select__placeholder" },
  prompt: { words: /^default$/, why: "A dropdown greys its prompt like a placeholder", example: "default text" },
  rating: { words: /^(rate|rating)$/, why: "A row of stars has no role", example: "star-rating" },
  fullStar: { words: /^(full|solid|filled|active|on|checked)$/, why: "A star has no value", example: "icon--full" },
} satisfies Record<string, Cue>;

/** Whether a class has one of a cue's words as a part of its own: `is-disabled`, but not `disabled:opacity-50`. */
export function namesCue(classes: string, cue: keyof typeof CUES) {
  const hasWord = (name: string) =>
    name
      .split(/[-_]+|(?<=[a-z])(?=[A-Z])/)
      .some((word, at, all) => CUES[cue].words.test(word.toLowerCase()) && !/^(not?|non|un)$/.test(all[at - 1]));
  return classes.split(/\s+/).some((name) => !name.includes(":") && hasWord(name));
}

export function hasCue(element: Element | null | undefined, cue: keyof typeof CUES) {
  const classes = element?.getAttribute("class");
  return !!classes && namesCue(classes, cue);
}
