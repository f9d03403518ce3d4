// The `aria` format: Playwright's own tree, with secrets masked and places marked for eref's numbers.

import { takesText, valueOf } from "./controls.js";
import { idOf } from "./dom.js";
import { pinned } from "./hints.js";
import { MASK, isSecret, withoutSecrets } from "./secrets.js";
import { touch } from "./watch.js";

/** Each ref reads `[ref=CHANNEL:ID]`. @param {Element} root */
export function ariaTree(root) {
  const snapshot = playwright.generateAriaTree(root, { mode: "ai" });
  const nodes = [snapshot.root];
  /** @type {string[]} */
  const secrets = [];
  for (const node of nodes) {
    const element = playwright.ariaNodeElement(node);
    const value = element && takesText(element) ? valueOf(element, "input") : "";
    if (value && isSecret(element, node.name, value)) {
      if (value.length > 3) secrets.push(value);
      node.children = [MASK];
    }
    // Newer drivers shorten an address to what differs from the page's. The format has it as the page wrote it.
    if ("url" in node.props && !node.props.url.startsWith("data:")) node.props.url = element.getAttribute("href") ?? "";
    if (node.ref) {
      node.ref = `${channel}:${idOf(element)}`;
      if (!pinned.has(element)) touch();
      pinned.add(element);
    }
    for (const child of node.children) if (typeof child !== "string") nodes.push(child);
  }
  const defuse = (/** @type {string} */ text) => text.replaceAll("[ref=", "[ref\\=").replace(/(e\d+)=/g, "$1\\=");
  for (const node of nodes) {
    node.name = defuse(withoutSecrets(node.name, secrets));
    node.children = node.children.map((child) => (typeof child === "string" ? defuse(child) : child));
    for (const [key, text] of Object.entries(node.props)) node.props[key] = text.replaceAll("[ref=", "[ref\\=");
  }
  return playwright.renderAriaSnapshotAsYaml(playwright.renderAriaTreeAsJSON(snapshot, { mode: "ai" }).json, {}).toWellFormed();
}
