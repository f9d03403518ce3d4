// Which tabs the person has shared. The choice outlives the worker, but not the browser.

import { isWebPage } from "./guard.js";

/** @type {Set<number>} */
const shared = new Set();

export async function restore() {
  /** @type {{ shared?: number[] }} */
  const stored = await chrome.storage.session.get("shared");
  for (const tab of stored.shared ?? []) shared.add(tab);
}

export const tabs = () => [...shared];

/** @param {number} tab */
export const has = (tab) => shared.has(tab);

/** @param {number} tab */
export function add(tab) {
  shared.add(tab);
  store();
  void keepLoaded(tab, true);
}

/** @param {number} tab */
export function remove(tab) {
  if (!shared.delete(tab)) return;
  store();
  void keepLoaded(tab, false);
}

/**
 * A tab that Chrome has unloaded to save memory answers nothing.
 * @param {number} tab
 * @param {boolean} isKept
 */
async function keepLoaded(tab, isKept) {
  try {
    const updated = await chrome.tabs.update(tab, { autoDiscardable: !isKept });
    if (isKept && updated?.discarded) await chrome.tabs.reload(tab);
  } catch {
    // The tab has closed.
  }
}

function store() {
  void chrome.storage.session.set({ shared: tabs() });
}

/** The shared tabs, and those that could be, last used first. */
export async function list() {
  const open = await chrome.tabs.query({});
  const all = open
    .sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))
    .map(({ id = -1, title = "", url = "" }) => ({ id, title, url }));
  return {
    shared: all.filter((tab) => has(tab.id)),
    others: all.filter((tab) => !has(tab.id) && isWebPage(tab.url)),
  };
}
