// The service worker: wires Chrome's events, the relay and the popup together.

import { Debugging, describe } from "./debugging.js";
import { Link } from "./link.js";
import * as sharing from "./sharing.js";

/** @import { Activity, FromRelay, View, Wish } from "./types.js" */

/** @type {Activity} */
let activity = { actions: [], approvals: [] };
/** @type {Set<chrome.runtime.Port>} */
const popups = new Set();
// Listeners must be added before anything is awaited, so each of them waits for this instead.
const ready = sharing.restore();

const link = new Link({
  onMessage,
  onChange(isConnected) {
    if (!isConnected) {
      activity.approvals = [];
      void debugging.want(false);
    }
    publish();
  },
  isWanted: () => sharing.tabs().length > 0 || popups.size > 0,
});
const debugging = new Debugging(link.send.bind(link), publish);

/**
 * @param {FromRelay} message
 * @param {(message: unknown) => void} reply on the connection that the message came by
 */
function onMessage(message, reply) {
  if (message.activity) {
    activity = message.activity;
    publish();
  } else if (message.call) {
    const { id, call } = message.call;
    debugging.perform(call).then(
      (result) => {
        reply({ done: { id, result: result ?? {} } });
      },
      (/** @type {unknown} */ error) => {
        reply({ failed: { id, message: describe(error) } });
      },
    );
  }
}

/** Tells the relay, the toolbar and the popup how things stand. */
function publish() {
  const shared = sharing.tabs().length;
  const { userAgent } = navigator;
  const product = /\w*Chrome\/[\d.]+/.exec(userAgent)?.[0] ?? "";
  link.send({ status: { product, userAgent, shared, trouble: [...debugging.troubles.values()][0] } });

  const isAsking = activity.approvals.length > 0;
  void chrome.action.setBadgeText({ text: isAsking ? "?" : shared > 0 ? String(shared) : "" });
  void chrome.action.setBadgeBackgroundColor({ color: isAsking ? "#b45309" : "#15803d" });
  if (popups.size > 0) void showPopups();
}

async function showPopups() {
  const tabs = await sharing.list();
  /** @type {View} */
  const view = { ...tabs, state: await link.state(), problem: link.problem, ...activity };
  for (const popup of popups) popup.postMessage(view);
}

/** @param {Wish} wish */
async function grant(wish) {
  await ready;
  switch (wish.kind) {
    case "pair":
      await link.pair(wish.code);
      break;
    case "share":
      sharing.add(wish.tab);
      void link.connect();
      break;
    case "unshare":
      sharing.remove(wish.tab);
      break;
    case "answer":
      link.send({ answer: { approval: wish.approval, allow: wish.allow } });
      break;
    case "stop":
      sharing.tabs().forEach(sharing.remove);
  }
  publish();
  await debugging.reconcile();
}

async function wake() {
  await ready;
  // Two paired browsers would otherwise keep taking the connection from each other.
  if (link.problem !== "replaced") await link.connect();
  publish();
}

chrome.runtime.onConnect.addListener((popup) => {
  popups.add(popup);
  popup.onDisconnect.addListener(() => popups.delete(popup));
  popup.onMessage.addListener((/** @type {Wish} */ wish) => void grant(wish));
  void ready.then(publish).then(wake);
});

chrome.debugger.onEvent.addListener((source, method, params) => {
  debugging.onEvent(source, method, params ?? {});
});

chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
  // Cancel on Chrome's debugging bar means the same as Stop.
  if (reason === "canceled_by_user") void grant({ kind: "stop" });
  else debugging.onDetach(tabId);
});

// A tab's own openerTabId would not do: Chrome sets it for a tab that the person opens with Ctrl+T too.
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
  void ready.then(() => (sharing.has(sourceTabId) ? grant({ kind: "share", tab: tabId }) : undefined));
});

chrome.tabs.onRemoved.addListener((tab) => void grant({ kind: "unshare", tab }));

chrome.tabs.onUpdated.addListener(() => {
  if (popups.size > 0) void showPopups();
});

chrome.runtime.onStartup.addListener(() => void wake());
chrome.alarms.onAlarm.addListener(() => void wake());
void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });
void wake();
