// Carries out the relay's calls through chrome.debugger, on shared tabs only.

import { admit, admitUrl, withoutCookies } from "./guard.js";
import * as sharing from "./sharing.js";

/** @import { Call, Params } from "./types.js" */

/** No event tells when Chrome would no longer refuse a tab. */
const RETRY_MS = 1000;
const STALLED_MS = 1500;
const FOREIGN_FRAME = "another extension, often a password manager, has put a frame in the page";

export class Debugging {
  /**
   * Why Chrome refuses to debug a shared tab, for each tab that it refuses.
   * @type {Map<number, string>}
   */
  troubles = new Map();
  /**
   * The DevTools target of each attached tab.
   * @type {Map<number, string>}
   */
  #targets = new Map();
  #isWanted = false;
  #queue = Promise.resolve();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #send;
  #onChange;

  /**
   * @param {(message: unknown) => void} send to the relay
   * @param {() => void} onChange
   */
  constructor(send, onChange) {
    this.#send = send;
    this.#onChange = onChange;
  }

  /**
   * @param {Call} call
   * @returns {Promise<unknown>}
   */
  async perform(call) {
    switch (call.kind) {
      case "attach":
      case "detach":
        return this.want(call.kind === "attach");
      case "open":
        return this.#open(call.url);
      case "close":
        requireShared(call.tab);
        return chrome.tabs.remove(call.tab);
      case "command":
        return this.#command(call.tab, call.session, call.method, call.params ?? {});
    }
  }

  /**
   * Chrome shows its debugging bar only while an engine wants the tabs.
   * @param {boolean} isWanted
   */
  want(isWanted) {
    return this.reconcile(() => (this.#isWanted = isWanted));
  }

  /**
   * Attaches and detaches until exactly the wanted tabs are attached. Runs take turns.
   * @param {() => unknown} [first]
   */
  reconcile(first) {
    this.#queue = this.#queue.then(async () => {
      await first?.();
      const wanted = this.#isWanted ? sharing.tabs() : [];
      for (const tab of [...this.#targets.keys(), ...this.troubles.keys()]) {
        if (!wanted.includes(tab)) await this.#detach(tab);
      }
      await Promise.all(wanted.filter((tab) => !this.#targets.has(tab)).map((tab) => this.#attach(tab)));
      this.#onChange();
      clearTimeout(this.#retry);
      if (this.troubles.size > 0) this.#retry = setTimeout(() => void this.reconcile(), RETRY_MS);
    });
    return this.#queue;
  }

  /**
   * @param {chrome.debugger.DebuggerSession} source
   * @param {string} method
   * @param {object} params
   */
  onEvent({ tabId: tab = -1, sessionId: session }, method, params) {
    if (sharing.has(tab)) this.#send({ event: { tab, session, method, params: withoutCookies(method, params) } });
  }

  /**
   * Chrome ended the debugging of a tab. If the tab lives on, it comes back to the engine as a new one.
   * @param {number} tab
   */
  onDetach(tab) {
    void this.reconcile(() => {
      this.#forget(tab);
    });
  }

  /** @param {number} tab */
  async #attach(tab) {
    const debuggee = { tabId: tab };
    try {
      // An earlier worker may have left the tab attached.
      await chrome.debugger.detach(debuggee).catch(() => undefined);
      await chrome.debugger.attach(debuggee, "1.3");
      const { targetInfo } = /** @type {{ targetInfo: Params }} */ (
        await chrome.debugger.sendCommand(debuggee, "Target.getTargetInfo")
      );
      // Otherwise a tab in the background draws no frames, and clicks and screenshots wait for one.
      // It is not awaited, since a page that hangs would never answer.
      chrome.debugger
        .sendCommand(debuggee, "Emulation.setFocusEmulationEnabled", { enabled: true })
        .catch(() => undefined);
      this.#targets.set(tab, String(targetInfo.targetId));
      this.troubles.delete(tab);
      this.#send({ attached: { tab, info: { ...targetInfo, title: String(targetInfo.title).toWellFormed() } } });
    } catch (error) {
      this.troubles.set(tab, describe(error));
    }
  }

  /** @param {number} tab */
  async #detach(tab) {
    this.#forget(tab);
    await chrome.debugger.detach({ tabId: tab }).catch(() => undefined);
  }

  /** @param {number} tab */
  #forget(tab) {
    this.troubles.delete(tab);
    if (this.#targets.delete(tab)) this.#send({ detached: { tab } });
  }

  /**
   * With no tab shared the agent has no access at all, so it cannot open one either.
   * @param {string} url
   */
  async #open(url) {
    admitUrl(url);
    const [beside] = sharing.tabs();
    if (beside === undefined) throw new Error("no tab is shared in the eref extension");
    const { windowId } = await chrome.tabs.get(beside);
    const { id = -1 } = await chrome.tabs.create({ url, windowId, active: false });
    // The person may have pressed Stop meanwhile.
    if (sharing.tabs().length > 0) sharing.add(id);
    await this.reconcile();
    const targetId = this.#targets.get(id);
    if (!targetId) throw new Error(this.troubles.get(id) ?? "the new tab is not shared");
    return { targetId };
  }

  /**
   * @param {number} tab
   * @param {string | null} session
   * @param {string} method
   * @param {Params} params
   */
  async #command(tab, session, method, params) {
    requireShared(tab);
    admit(method, params);
    if (method === "Page.bringToFront") {
      await chrome.windows.update((await chrome.tabs.get(tab)).windowId, { focused: true });
    }
    try {
      const answer = chrome.debugger.sendCommand({ tabId: tab, sessionId: session ?? undefined }, method, params);
      if (method === "Page.captureScreenshot") await showIfStalled(tab, answer);
      return await answer;
    } catch (error) {
      // Chrome may leave such a tab attached, yet refuse every command for it.
      if (describe(error) === FOREIGN_FRAME) {
        this.troubles.set(tab, FOREIGN_FRAME);
        this.#onChange();
        void this.reconcile(() => this.#detach(tab));
      }
      throw error;
    }
  }
}

/**
 * Chrome may never draw a tab that is behind another. It is then shown for as long as the picture takes.
 * @param {number} tab
 * @param {Promise<unknown>} picture
 */
async function showIfStalled(tab, picture) {
  const isLate = new Promise((resolve) => setTimeout(resolve, STALLED_MS, true));
  if (!(await Promise.race([picture.then(() => false), isLate]))) return;
  const { windowId } = await chrome.tabs.get(tab);
  const [front] = await chrome.tabs.query({ windowId, active: true });
  if (front?.id === undefined || front.id === tab) return;
  await chrome.tabs.update(tab, { active: true });
  await picture.catch(() => undefined);
  if ((await chrome.tabs.get(tab)).active) await chrome.tabs.update(front.id, { active: true }).catch(() => undefined);
}

/** @param {number} tab */
function requireShared(tab) {
  if (!sharing.has(tab)) throw new Error("this tab is not shared in the eref extension");
}

/**
 * Chrome wraps a DevTools error in JSON, while the engine expects the message alone.
 * @param {unknown} error
 */
export function describe(error) {
  const text = (error instanceof Error ? error.message : String(error)).toWellFormed();
  if (text.includes("URL of different extension")) return FOREIGN_FRAME;
  try {
    /** @type {unknown} */
    const wrapped = JSON.parse(text);
    return /** @type {{ message?: string }} */ (wrapped).message?.toWellFormed() ?? text;
  } catch {
    return text;
  }
}
