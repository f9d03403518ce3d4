// What the page's style sheets let one change do to other elements.
//
// A rule made of tags, classes and attributes can start or stop matching only under an element whose attributes
// changed. Pseudo-classes and sibling combinators reach further, so those are listed here.

/** Writing the rules out shows whether a script has edited one. It is worth its time up to this many characters an element. */
const MOST_CHARACTERS = 100;
const USUAL_RULE_CHARACTERS = 100;
/** What the browser's own sheet and the reader make of states. */
const BUILT_IN_RULES = ":popover-open, :modal, :fullscreen, :user-invalid, summary:first-of-type, legend:first-of-type";
const BUILT_IN_MEDIA = ["print", "(prefers-color-scheme: dark)", "(forced-colors: active)"];
/** Their arguments are selectors for the element itself. */
const LOGICAL = /^:(is|not|where|-webkit-any)\(/;
const FIXED = /^:(root|scope|link|any-link|visited|host|lang\(.*)$/;
const SELECTOR_PART = /\s*[>+~,]\s*|\s+|::?[\w-]+(?:\(_*\))?|[^\s>+~,:]+/g;

export interface Rules {
  /** All the sheets, written out. */
  text: string;
  media: MediaQueryList[];
  /** For each pseudo-class, a selector of the elements that have it and may be styled for it. */
  states: string[];
  /** A selector of the elements that may be styled for what comes before them. */
  afterSibling: string;
}

export type Findings = { states: Map<string, Set<string>>; afterSibling: Set<string>; media: Set<string> };
export type Conditions = { states: string[]; followsSibling: boolean };

let lastRules: Rules | undefined;

/** The same object for as long as no rule changes. Nothing if their reach cannot be known, as of another site's sheet, or they are too long to be worth it. */
export function currentRules() {
  const allowance = document.getElementsByTagName("*").length * MOST_CHARACTERS;
  try {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(withImports);
    const count = sheets.reduce((sum, sheet) => sum + sheet.cssRules.length, 0);
    if (Math.max(count * USUAL_RULE_CHARACTERS, lastRules?.text.length ?? 0) > allowance) return undefined;
    const text = sheets
      .map(
        (sheet) =>
          `${sheet.disabled} ${sheet.media.mediaText} ${Array.from(sheet.cssRules, (rule) => rule.cssText).join("")}`,
      )
      .join("\n");
    if (text !== lastRules?.text) lastRules = { text, ...reachOf(sheets) };
    // Such a state means something else outside its rule.
    return lastRules.states.some((state) => /:(has|nth-[\w-]+)\(.*(&|:scope)/.test(state)) ? undefined : lastRules;
  } catch (error) {
    if (error instanceof DOMException) return undefined;
    throw error;
  }
}

function withImports(sheet: CSSStyleSheet): CSSStyleSheet[] {
  const imported = [];
  for (const rule of sheet.cssRules) {
    if (rule instanceof CSSImportRule) imported.push(...(rule.styleSheet ? withImports(rule.styleSheet) : []));
    else if (!(rule instanceof CSSLayerStatementRule)) break;
  }
  return [...imported, sheet];
}

function reachOf(sheets: CSSStyleSheet[]) {
  const found: Findings = { states: new Map(), afterSibling: new Set(), media: new Set(BUILT_IN_MEDIA) };
  noteSelectors(BUILT_IN_RULES, found);
  for (const sheet of sheets) noteGroup(sheet, found);
  const known = [...found.states].filter(([state]) => CSS.supports(`selector(${state})`));
  const states = known.map(([state, bearers]) => {
    const any = `:is(${[...bearers].join()})`;
    // The browser tests from the left, and looking into an element costs more than any other test.
    return state.startsWith(":has") ? any + state : state + any;
  });
  return {
    media: [...found.media].map((query) => matchMedia(query)),
    // An upgraded custom element may have gained a shadow root.
    states: [...states, ":not(:defined)"],
    afterSibling: `:is(${[...found.afterSibling].join()})`,
  };
}

/** @param group a sheet or a rule */
function noteGroup(
  group: {
    cssRules?: CSSRuleList;
    media?: MediaList;
    selectorText?: string;
    start?: string | null;
    end?: string | null;
  },
  found: Findings,
) {
  if (group.media?.mediaText) found.media.add(group.media.mediaText);
  for (const list of group instanceof CSSScopeRule ? [group.start, group.end] : [group.selectorText]) {
    if (list && /[:+~]/.test(list)) noteSelectors(list, found);
  }
  for (const rule of group.cssRules ?? []) noteGroup(rule as typeof group, found);
}

/**
 * For each compound of a selector list, notes its conditions with the plain selector of what they apply to:
 * `.menu li:hover > a` gives `:hover` for `.menu li`.
 * @param subject takes the conditions of each last compound
 */
function noteSelectors(list: string, found: Findings, subject?: Conditions) {
  let [around, own] = ["", ""];
  let conditions: Conditions = { states: [], followsSibling: false };
  for (const { 0: masked, index } of `${withoutNesting(list)},`.matchAll(SELECTOR_PART)) {
    const part = list.slice(index, index + masked.length);
    const joint = /^[\s>+~,]/.test(masked) ? masked.trim() || " " : "";
    if (!joint) {
      if (LOGICAL.test(part)) noteSelectors(part.slice(part.indexOf("(") + 1, -1), found, conditions);
      // Leaving a namespace or `&` out only makes the selector match more.
      else if (part[0] !== ":") own += /\|(?!=)/.test(part) || masked.includes("&") ? "" : part;
      else if (part[1] !== ":" && !FIXED.test(part)) conditions.states.push(part);
      continue;
    }
    const plain = around + (own || "*");
    if (joint === "," && subject) {
      subject.states.push(...conditions.states);
      subject.followsSibling ||= conditions.followsSibling;
    } else {
      for (const state of conditions.states) found.states.set(state, (found.states.get(state) ?? new Set()).add(plain));
      if (conditions.followsSibling) found.afterSibling.add(plain);
    }
    conditions = { states: [], followsSibling: joint === "+" || joint === "~" };
    if (!conditions.followsSibling) around = joint === "," ? "" : plain + joint;
    own = "";
  }
}

/** The selector with `_` for each character of an escape, and of what is in brackets. */
function withoutNesting(selector: string) {
  let depth = 0;
  return selector.replace(/\\[\da-f]{1,6} ?|\\[^]|"(?:\\[^]|[^"\\])*"|[()[\]]|[^\\"()[\]]+/gi, (part) => {
    if (part === ")" || part === "]") depth--;
    const shown = depth > 0 || /^[\\"]/.test(part) ? "_".repeat(part.length) : part;
    if (part === "(" || part === "[") depth++;
    return shown;
  });
}
