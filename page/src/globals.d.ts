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

type Details = Partial<AllDetails>;
