// Values that must not leave the page: passwords, one-time codes, keys, tokens and card numbers.

import { codeBoxesAround } from "./widgets.ts";
import { SECRET_NAME } from "../dom/secret-name.ts";
import { noteChange } from "../dom/changes.ts";

export const MASK = "***";

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc)/;

/** A "show password" button changes a field's type, but not what it holds. */
const knownSecrets: WeakSet<Element> = new WeakSet();

export function markSecret(field: Element) {
  if (!knownSecrets.has(field)) noteChange();
  knownSecrets.add(field);
}

export function isSecret(field: Element, name: string, value: string) {
  // A list to choose from is no place for a secret, though its id may speak of its tags as tokens.
  const id = field.matches("[role=combobox]") ? "" : field.id;
  const clues = `${name} ${field.getAttribute("name") ?? ""} ${id}`.replace(/([a-z])([A-Z])/g, "$1 $2");
  const byKind =
    field.getAttribute("type")?.toLowerCase() === "password" ||
    SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "") ||
    ((field instanceof HTMLInputElement || (!/\s/.test(value) && !!value) || value.startsWith("-----")) &&
      SECRET_NAME.test(clues)) ||
    codeBoxesAround(field).length > 0 ||
    /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
  if (byKind) knownSecrets.add(field);
  return knownSecrets.has(field) || isCardNumber(value, clues);
}

/** One in ten of any long numbers passes the check, so it must also be grouped like a card's, or be named one. */
function isCardNumber(value: string, clues: string) {
  const mayBe = /^\d{4}([ -]\d{4,6}){2}/.test(value) || /card|卡/i.test(clues);
  const digits = mayBe && value.length < 24 ? value.replace(/[ -]/g, "") : "";
  if (!/^[2-6]\d{12,18}$/.test(digits)) return false;
  const luhn = [...digits]
    .toReversed()
    .map((digit, at) => (at % 2 ? ((2 * Number(digit)) % 10) + Number(digit > "4") : Number(digit)));
  return luhn.reduce((sum, digit) => sum + digit) % 10 === 0;
}

/** ARIA builds a name from the values of the fields in it, with spaces between those of a row of boxes. */
export function withoutSecrets(name: string, secrets: string[]) {
  return secrets.reduce((text, secret) => text.replaceAll(secret, MASK).replaceAll([...secret].join(" "), MASK), name);
}
