// What the extension refuses, whatever is on the other end of its socket.

/** @import { Params } from "./types.js" */

/** Domains that concern one page. Storage, Autofill, WebAuthn, Browser and the like reach beyond it. */
const PAGE_DOMAINS = new Set([
  "Accessibility",
  "CSS",
  "DOM",
  "DOMDebugger",
  "DOMSnapshot",
  "Emulation",
  "Fetch",
  "IO",
  "Input",
  "Inspector",
  "Log",
  "Page",
  "Performance",
  "Runtime",
]);

/** What is needed of the other domains. */
const OTHER_METHODS = new Set([
  "Network.disable",
  "Network.enable",
  "Network.setBlockedURLs",
  "Network.setBypassServiceWorker",
  "Network.setCacheDisabled",
  "Target.detachFromTarget",
  "Target.getTargetInfo",
  "Target.setAutoAttach",
]);

const BEYOND_THE_PAGE = /cookie|^Page\.setDownloadBehavior$|^DOM\.getFileInfo$/i;
const COOKIE_HEADER = /^(set-)?cookie$/i;

/** @param {string | undefined} url */
export function isWebPage(url) {
  return /^(https?:|about:blank$)/i.test(url ?? "");
}

/**
 * Throws unless a shared tab may be sent this command.
 * @param {string} method
 * @param {Params} params
 */
export function admit(method, params) {
  const isKnown = PAGE_DOMAINS.has(method.split(".")[0] ?? "") || OTHER_METHODS.has(method);
  const namesAnotherTarget = method.startsWith("Target.") && "targetId" in params;
  if (!isKnown || BEYOND_THE_PAGE.test(method) || namesAnotherTarget) {
    throw new Error(`the eref extension refuses ${method}`);
  }
  if (method === "Page.navigate") admitUrl(String(params.url));
}

/** @param {string} url */
export function admitUrl(url) {
  if (!isWebPage(url)) throw new Error("the eref extension opens only http and https pages");
}

/**
 * A network event without its cookies, which include those that the page itself cannot read.
 * @param {string} method
 * @param {object} params
 */
export function withoutCookies(method, params) {
  return /^(Network|Fetch)\./.test(method) ? strip(params) : params;
}

/**
 * @param {unknown} value
 * @returns {unknown}
 */
function strip(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    /** @type {Params[]} */
    const items = value;
    return items.filter((item) => !COOKIE_HEADER.test(String(item.name))).map(strip);
  }
  const kept = Object.entries(value).filter(([key]) => !/cookie|headersText/i.test(key));
  return Object.fromEntries(kept.map(([key, inner]) => [key, strip(inner)]));
}
