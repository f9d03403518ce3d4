// Keeping each element's computed style between readings. The object is live, so it is never out of date, and making it
// anew takes a tenth of a reading.

const kept: Map<string, WeakMap<Element, CSSStyleDeclaration>> = new Map();

/** Playwright's ARIA engine asks the window too. This window is that of eref's world; the page has its own. */
export function keepStyles() {
  const compute = getComputedStyle;
  globalThis.getComputedStyle = (element, pseudo) => {
    let styles = kept.get(pseudo ?? "");
    if (!styles) kept.set(pseudo ?? "", (styles = new WeakMap()));
    let style = styles.get(element);
    if (!style) styles.set(element, (style = compute(element, pseudo)));
    return style;
  };
}
