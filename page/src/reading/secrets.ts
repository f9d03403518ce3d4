// Values that must not leave the page: passwords, one-time codes and card numbers.

import { codeBoxesAround } from "./widgets.ts";
import { noteChange } from "../dom/changes.ts";

export const MASK = "***";

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc)/;
const SECRET_WORDS =
  /pass(word|wd|code|phrase)|(^|[^a-z])(pwd|t?otp|pin|cv[vc]2?|2fa|mfa)($|[^a-z])|(one.?time|verification|security|sms|auth\w*).?code|(card|cc).?(number|num|no\b)|密码|口令|验证码|校验码|动态码|安全码|卡号/i;

/** A "show password" button changes a field's type, but not what it holds. */
const knownSecrets: WeakSet<Element> = new WeakSet();

export function markSecret(field: Element) {
  if (!knownSecrets.has(field)) noteChange();
  knownSecrets.add(field);
}

export function isSecret(field: Element, name: string, value: string) {
  const clues = `${name} ${field.getAttribute("name") ?? ""} ${field.id}`.replace(/([a-z])([A-Z])/g, "$1 $2");
  const byKind =
    field.getAttribute("type")?.toLowerCase() === "password" ||
    SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "") ||
    (field instanceof HTMLInputElement && SECRET_WORDS.test(clues)) ||
    codeBoxesAround(field).length > 0 ||
    /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
  if (byKind) knownSecrets.add(field);
  return knownSecrets.has(field) || isCardNumber(value);
}

function isCardNumber(value: string) {
  const digits = value.length < 24 ? value.replace(/[ -]/g, "") : "";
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
