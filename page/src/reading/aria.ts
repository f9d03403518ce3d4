// The `aria` format: Playwright's own tree, with secrets masked and places marked for eref's numbers.

import { takesText, valueOf } from "./controls.ts";
import { idOf } from "../dom/elements.ts";
import { pin } from "../dom/hints.ts";
import { MASK, isSecret, withoutSecrets } from "./secrets.ts";
import { codeBoxesAround, findSkins, spellsSecret } from "./widgets.ts";

/** Each ref reads `[ref=CHANNEL:ID]`. */
export function ariaTree(root: Element) {
  findSkins(document);
  const snapshot = playwright.generateAriaTree(root, { mode: "ai" });
  const nodes = [snapshot.root];
  const secrets: string[] = [];
  for (const node of nodes) {
    const element = playwright.ariaNodeElement(node);
    const value = element && takesText(element) ? valueOf(element, "input") : "";
    if (value && isSecret(element, node.name, value)) {
      const whole =
        codeBoxesAround(element)
          .map((box) => box.value)
          .join("") || value;
      if (whole.length > 3) secrets.push(whole);
      node.children = [MASK];
    }
    if (element && spellsSecret(element)) [node.name, node.children] = ["", []];
    // Newer drivers shorten an address to what differs from the page's. The format has it as the page wrote it.
    if ("url" in node.props && !node.props.url.startsWith("data:")) node.props.url = element.getAttribute("href") ?? "";
    if (node.ref) {
      node.ref = `${channel}:${idOf(element)}`;
      pin(element);
    }
    for (const child of node.children) if (typeof child !== "string") nodes.push(child);
  }
  // Slots that are inline have no nodes of their own.
  const hasSlots = secrets.length > 0 && [...root.querySelectorAll("*")].some(spellsSecret);
  const defuse = (text: string) => text.replaceAll("[ref=", "[ref\\=").replace(/(e\d+)=/g, "$1\\=");
  for (const node of nodes) {
    node.name = defuse(withoutSecrets(node.name, secrets));
    node.children = node.children.map((child) =>
      typeof child === "string" ? defuse(hasSlots ? withoutSecrets(child, secrets) : child) : child,
    );
    for (const [key, text] of Object.entries(node.props)) node.props[key] = text.replaceAll("[ref=", "[ref\\=");
  }
  return playwright
    .renderAriaSnapshotAsYaml(playwright.renderAriaTreeAsJSON(snapshot, { mode: "ai" }).json, {})
    .toWellFormed();
}
