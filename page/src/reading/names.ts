// Names for controls that ARIA leaves nameless. Each comes from the element itself or a label tied to it,
// since a wrong name is worse than none.

import { FIELDS, INTERACTIVE, classOf, lineage, shownText, squeeze } from "../dom/elements.ts";

const ICON_CLASS =
  /^(?:fa|bi|ion(?:-md|-ios)?|mdi|ri|ti|pi|ph|lucide|octicon|feather|glyphicon|(?:[\w-]*?[-_])?\w*?icons?)[-_]+([a-z][\w-]*)$|^(?:[\w-]*__)?([a-z]+(?:-(?:all|up|down))?)[-_]+(?:icon|btn|button)$/i;
/** Words in icon classes that give size, weight or colour. */
const ICON_STYLES =
  /^(fw|lg|sm|xs|xl|md|\d*x|solid|regular|light|brands|spin|only|small|large|left|right|white|primary|default|outlined?|filled|wrapper|container|circle|button|btn|el|ant|svg|nav|font)$/;
const NOISE_WORDS =
  /^(btn|button|icon|js|ui|el|ant|fa[srb]?|link|item|nav|input|form|control|field|wrap|wrapper|inner|container|col|row|active|primary|default|secondary|sm|lg|md|xs|css|is|has|flex|block|absolute|relative|left|right|clearfix|text|d|p|m)$/;
const LABELS = "label,th,td,dt,legend,[class*=label],[class*=title]";
const LONGEST_LABEL = 60;

export function guessName(element: Element, isField: boolean) {
  const rules = isField
    ? [captionOfDropdown, hint, labelOfReplaced, nearbyLabel, fromIdentifier]
    : [hint, fromPicture, fromIconClass, fromLinkTarget, fromIdentifier, fromClass];
  for (const rule of rules) {
    const name = squeeze(rule(element));
    if (/[\p{L}\p{N}]/u.test(name)) return name;
  }
  return "";
}

const captions: WeakMap<Element, string> = new WeakMap();

/** What a dropdown says that is none of its options is its name, also after a choice has replaced it. */
function captionOfDropdown(dropdown: Element) {
  const list = dropdown.matches("[role=combobox]") && dropdown.querySelector("[role=listbox],[role=menu]");
  if (!list || captions.has(dropdown)) return captions.get(dropdown);
  const said = squeeze(
    [...dropdown.childNodes]
      .filter((part) => !part.contains(list))
      .map((part) => (part instanceof Element ? shownText(part) : part.textContent))
      .join(" "),
  );
  const options = [...list.querySelectorAll("*")].map((part) => squeeze(part.textContent));
  const isCaption =
    options.some(Boolean) &&
    said.length <= LONGEST_LABEL &&
    !options.some((option) => option && (option === said || said.startsWith(`${option} `)));
  if (said && isCaption) captions.set(dropdown, said);
  return captions.get(dropdown);
}

/** A widget often stands in for a plain field, which it puts out of reach and which keeps the label. */
function labelOfReplaced(field: Element) {
  for (const box of lineage(field).slice(1, 5)) {
    const [other, ...more] = [...box.querySelectorAll<HTMLInputElement>(FIELDS)].filter((it) => it !== field);
    if (!other) continue;
    const isReplaced =
      !more.length && (other.matches("[tabindex='-1'],[aria-hidden=true]") || !other.checkVisibility());
    const label = isReplaced ? other.labels?.[0] : undefined;
    return label?.checkVisibility() && !other.matches("[type=checkbox],[type=radio]") ? shownText(label) : "";
  }
  return "";
}

/** An icon that is hidden, or the search field of a shut menu, says nothing about the control. */
function selfAndParts(element: Element) {
  const isDrawn = (part: Element) =>
    (part.localName === "title" ? (part.parentElement ?? part) : part).checkVisibility();
  return [element, ...[...element.querySelectorAll("*")].slice(0, 12).filter(isDrawn)];
}

function hint(element: Element) {
  const names = [
    "aria-label",
    "title",
    "data-original-title",
    "data-tooltip",
    "data-title",
    "aria-placeholder",
    "data-placeholder",
    "placeholder",
  ];
  const parts = element instanceof HTMLElement && element.isContentEditable ? [element] : selfAndParts(element);
  return parts.flatMap((part) => names.map((name) => part.getAttribute(name))).find(Boolean);
}

function fromPicture(element: Element) {
  for (const part of selfAndParts(element)) {
    const symbol = part.localName === "use" && (part.getAttribute("href") ?? part.getAttribute("xlink:href"));
    const name =
      part.getAttribute("alt") ||
      (part.localName === "title" && part.textContent) ||
      part.getAttribute("data-icon") ||
      (symbol && words(symbol.replace(/.*#/, "")).slice(-3).join(" "));
    if (name) return name;
  }
  return "";
}

export function fromIconClass(element: Element) {
  const classes = selfAndParts(element)
    .toReversed()
    .flatMap((part) => classOf(part).split(/\s+/));
  // `kit-icon` beside `kit-icon-up` is the kit's own class for all its icons.
  const own = classes.filter((name) => !classes.some((other) => other.startsWith(`${name}-`)));
  const names = own.map((name) => ICON_CLASS.exec(name)).map((match) => match?.[1] ?? match?.[2] ?? "");
  return names.find((name) => name && !ICON_STYLES.test(name))?.replace(/[-_]+/g, " ");
}

function fromLinkTarget(element: Element) {
  const picture = element instanceof HTMLImageElement ? element : element.querySelector("img");
  const href = element.getAttribute("href");
  const address = href && !/^(#|javascript:)/.test(href) ? href : picture?.getAttribute("src");
  const url = address && URL.parse(address, document.baseURI);
  if (!url || !/^(https?|file|mailto):/.test(url.protocol)) return "";
  const last = url.pathname
    .split("/")
    .findLast(Boolean)
    ?.replace(/\.\w+$/, "");
  return last && /^(?!.*\d{3})[^%]{1,30}$/.test(last)
    ? last
    : url.host === location.host
      ? last
        ? ""
        : "home"
      : url.hostname.replace(/^www\./, "");
}

export function fromIdentifier(element: Element) {
  const names = ["name", "data-action", "data-testid", "id"].map((name) => element.getAttribute(name) ?? "");
  // Generated ids change with each rendering.
  return names
    .filter((name) => !/\d|[:«]|^el-/.test(name))
    .map((name) => words(name).slice(-2).join(" "))
    .find(Boolean);
}

/** A class of one word, such as `close` or `dialog__close`, is a name. Longer ones are a kit's styling. */
function fromClass(element: Element) {
  const names = classOf(element)
    .split(/\s+/)
    .filter((name) => !/[\d:[]|^(is|has)-|--/.test(name));
  const found = names.map((name) => words(name.replace(/.*__/, ""))).filter((parts) => parts.length);
  return found.length === 1 && found[0].length === 1 ? found[0][0] : "";
}

function words(identifier: string) {
  const parts = identifier
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
  return parts.filter((word) => word && !NOISE_WORDS.test(word));
}

/** The text just before a field, or just after a tick box, if it is marked as a label or is the only text in their box. */
export function nearbyLabel(field: Element) {
  const isTickBox = field.matches("[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]");
  let box: Element | null = field;
  for (let level = 0; box && level < 7; level++) {
    // The next cell of a table row is the row's text, which is shown anyway.
    if (isTickBox && box.matches("td,th,li,[role=gridcell],[role=cell]")) break;
    const text = (isTickBox && textBeside(box, "nextSibling")) || textBeside(box, "previousSibling");
    box = box.parentElement;
    if (text)
      return text.isLabel ||
        (box && shownText(box).replace(text.words, "").replace(shownText(field), "").trim().length < 3)
        ? text.words
        : "";
    if (!box || box === document.body || box.querySelectorAll(FIELDS).length > 1) break;
  }
  return "";
}

function textBeside(box: Element, direction: "previousSibling" | "nextSibling") {
  for (let node = box[direction]; node; node = node[direction]) {
    if (node instanceof Element) {
      if (node.matches(`${INTERACTIVE},h1,h2,h3`) || node.querySelector(INTERACTIVE)) return undefined;
      if (!node.checkVisibility()) continue;
    }
    const text = node instanceof Element ? shownText(node) : node instanceof Text ? squeeze(node.data) : "";
    if (!/[\p{L}\p{N}]/u.test(text)) continue;
    const isLabel = !(node instanceof Element) || node.matches(`${LABELS},span`) || !!node.querySelector(LABELS);
    return text.length <= LONGEST_LABEL ? { words: text, isLabel } : undefined;
  }
  return undefined;
}
