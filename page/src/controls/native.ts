// A native select, whose options are set without opening it.

import { blockedByOverlay } from "../pointing/aim.ts";
import { isDisabled, valueOf } from "../reading/controls.ts";
import { announce } from "../reading/fields.ts";
import { Stop, byScript, until, type Moves } from "./moves.ts";
import { loosely } from "./options.ts";

/** How long one select's choice may take to load the next one's options. */
const LOADING_MS = 4000;

/** A label that a person sees wins over a value. */
function optionsNamed(select: HTMLSelectElement, value: string) {
  const tests: ((option: HTMLOptionElement) => boolean)[] = [
    ({ label }) => label === value,
    ({ label }) => loosely(label) === loosely(value),
    ({ label }) => value.endsWith("…") && label.startsWith(value.slice(0, -1)),
    (option) => option.value === value,
  ];
  return tests.map((test) => [...select.options].filter(test)).find((named) => named.length) ?? [];
}

function onlyOption(select: HTMLSelectElement, value: string) {
  const named = optionsNamed(select, value);
  if (!named.length)
    throw new Stop({ kind: "noOption", value, options: [...select.options].map(({ label }) => label) });
  if (named.some((other) => other.value !== named[0].value))
    throw new Stop({ kind: "twins", value, values: named.map((option) => option.value) });
  if (named[0].matches(":disabled") && !select.disabled) throw new Stop({ kind: "optionDisabled", value });
  return named[0];
}

export async function* chooseNatively(select: HTMLSelectElement, given: string[]): Moves<void> {
  // Words that were meant as one label, but not quoted.
  const values = select.multiple ? given : [given.join(" ")];
  await until(() => select.length > 1 || !select.isConnected || optionsNamed(select, values[0]).length, LOADING_MS);
  const refusal = !select.isConnected
    ? { problem: "changed" as const }
    : isDisabled(select)
      ? { problem: "disabled" as const }
      : blockedByOverlay(select);
  if (refusal) throw new Stop(refusal);
  const chosen = values.map((value) => onlyOption(select, value));
  yield* byScript(() => {
    select.focus({ preventScroll: true });
    for (const option of select.options) option.selected = chosen.includes(option);
    announce(select);
  }, true);
  const labels = (options: Iterable<HTMLOptionElement>) =>
    [...new Set([...options].map(({ label }) => label))].toSorted().join("\n");
  if (select.isConnected && labels(select.selectedOptions) !== labels(chosen))
    throw new Stop({ kind: "notKept", holds: valueOf(select, "select") });
}
