// Counting, and printing tables as Markdown.

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

export const tokens = (/** @type {string} */ text) => countTokens(text, { disallowedSpecial: new Set() });
export const sum = (/** @type {number[]} */ values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** `items`, with another one first in each round. @template T @param {T[]} items @param {number} round */
export const inTurn = (items, round) => items.map((_, index) => items[(index + round) % items.length]);

export const ratio = (/** @type {number} */ value) => value.toFixed(value < 0.1 ? 3 : 2);

/** Rounded down, so that 100% means all. @param {number} part @param {number} whole */
export const share = (part, whole) => `${whole ? Math.floor((100 * part) / whole) : 100}%`;

/** @param {string | number} value */
const cell = (value) =>
  typeof value === "string" ? value.replaceAll("|", "\\|") : value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 });

/** @param {string[]} head @param {(string | number)[][]} rows */
export function table(head, rows) {
  const lines = [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`);
  console.log(`${lines.join("\n")}\n`);
}

/** Prints each figure beside its upper limit. @param {[label: string, figure: number, limit: number][]} rows */
export function targets(rows) {
  const show = (/** @type {number} */ figure) => (Number.isInteger(figure) ? figure : ratio(figure));
  table(
    ["Target", "Figure", "At most", "Holds"],
    rows.map(([label, figure, limit]) => [label, show(figure), `${limit}`, figure <= limit ? "yes" : "NO"]),
  );
}

/** Says on standard error where a long run is. @param {string} what */
export const progress = (what) => console.error(`… ${what}`);

/** @param {string} title @param {string[]} lines */
export function list(title, lines) {
  if (lines.length > 0) console.log(`${title}:\n\n${lines.map((line) => `- ${line}`).join("\n")}\n`);
}
