/** A node of Playwright's accessibility tree. */
interface AriaNode {
  role: string;
  name: string;
  ref?: string;
  props: Record<string, string>;
  children: (AriaNode | string)[];
}

/** The part of the pinned driver's own script that eref calls. `setup/extract.cjs` provides it. */
declare const playwright: {
  beginAriaCaches(): void;
  endAriaCaches(): void;
  getAriaRole(element: Element): string | null;
  getAriaChecked(element: Element): boolean | "mixed";
  getAriaDisabled(element: Element): boolean;
  getElementAccessibleNameText(element: Element, includeHidden: boolean): string;
  generateAriaTree(root: Element, options: { mode: "ai" }): { root: AriaNode };
  ariaNodeElement(node: AriaNode): Element;
  renderAriaTreeAsJSON(tree: { root: AriaNode }, options: { mode: "ai" }): { json: unknown };
  renderAriaSnapshotAsYaml(json: unknown, options: object): string;
};

/** A random name that the page cannot guess, for events between its world and eref's. */
declare const channel: string;

/** From the DevTools command-line API. */
declare function getEventListeners(target: EventTarget): Record<string, unknown[] | undefined>;

interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

interface SizedBox extends Box {
  width: number;
  height: number;
}

/** The fields of `snapshots/src/node.rs`, in its order: depth, role, id, flags, name, details. */
type TreeNode = [number, string, number, number, string?, Details?] & {
  box?: SizedBox;
  /** The real value of a secret field. Like all here but the array, it is not sent. */
  secret?: string;
};

interface Details {
  aria?: string;
  /** Its own name, where eref prints a better one. */
  alias?: string;
  value?: string;
  url?: string;
  options?: string[];
  kind?: string;
  error?: string;
  level?: number;
  rows?: number;
  partial?: boolean;
  writes?: number;
  sort?: string;
  ids?: string[];
  stamp?: string;
  struck?: boolean;
}

/** An element, and the texts that make it the one that was meant. */
interface Claim {
  id: number;
  /** The reading in which it was found. */
  reading: number;
  /** See `Witness` in `snapshots/src/identity/witness.rs`. */
  witnesses: { element: number; row: number | null; ticks: boolean }[];
  /** Act on it whatever it says now. */
  force: boolean;
}

/** Why an element cannot be acted on. `by` lists what covers it, from the inside out. */
interface Refusal {
  problem: "changed" | "hidden" | "disabled" | "readonly" | "covered" | "unsuitable" | "unfocusable" | "missed";
  by?: number[];
  tag?: string;
  size?: [number, number];
}
