// The popup draws what the worker tells it, and passes on what the person wishes.

/** @import { Tab, View, Wish } from "./types.js" */

/** A row that has just moved under the pointer must not be approved by a click meant for another. */
const SETTLE_MS = 500;

/** @param {string} name */
const say = (name) => chrome.i18n.getMessage(name);
/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** What each list shows, so that one that has not changed keeps its buttons and its focus. */
const drawn = new Map();
let worker = connect();

function connect() {
  const port = chrome.runtime.connect();
  port.onMessage.addListener(draw);
  port.onDisconnect.addListener(() => (worker = connect()));
  return port;
}

/** @param {Wish} wish */
function send(wish) {
  worker.postMessage(wish);
}

/** @param {View} view */
function draw(view) {
  find("#state").textContent = say(view.state);
  find("#state").className = view.state;
  find("#problem").textContent = view.problem && say(`problem_${view.problem}`);
  find("#problem").hidden = !view.problem;
  find("#waiting").hidden = view.state !== "disconnected" || view.problem !== null;
  find("#pairing").hidden = view.state === "connected";
  find("#stop").toggleAttribute("disabled", view.shared.length === 0);

  drawList("#approvals", view.approvals, ({ id, text }) => {
    const allow = button("allow", { kind: "answer", approval: id, allow: true });
    allow.disabled = true;
    setTimeout(() => (allow.disabled = false), SETTLE_MS);
    return [element("span", text), allow, button("deny", { kind: "answer", approval: id, allow: false })];
  });
  drawList("#shared", view.shared, (tab) => [label(tab), button("unshare", { kind: "unshare", tab: tab.id })]);
  drawList("#others", view.others, (tab) => [label(tab), button("share", { kind: "share", tab: tab.id })]);
  drawList("#actions", view.actions, ({ time, text, ok }) => [
    element("time", new Date(time).toLocaleTimeString(say("language"), { hour12: false })),
    element("span", text),
    element("em", ok ? "" : say("failed")),
  ]);
}

/**
 * @template T
 * @param {string} section
 * @param {T[]} items
 * @param {(item: T) => HTMLElement[]} cells
 */
function drawList(section, items, cells) {
  if (drawn.get(section) === JSON.stringify(items)) return;
  drawn.set(section, JSON.stringify(items));
  find(section).hidden = items.length === 0 && section !== "#shared";
  find(`${section} ul`).replaceChildren(...items.map((item) => element("li", ...cells(item))));
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {(string | HTMLElement)[]} children
 */
function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

/** @param {Tab} tab */
function label({ title, url }) {
  const made = element("span", title, element("small", url.replace(/^https:\/\//, "")));
  made.title = `${title}\n${url}`;
  return made;
}

/**
 * @param {string} name
 * @param {Wish} wish
 */
function button(name, wish) {
  const made = element("button", say(name));
  made.name = name;
  made.onclick = () => {
    send(wish);
  };
  return made;
}

document.documentElement.lang = say("language");
for (const node of document.querySelectorAll("[data-text]")) {
  node.textContent = say(node.getAttribute("data-text") ?? "");
}
find("#stop").onclick = () => {
  send({ kind: "stop" });
};
find("#pairing").onsubmit = (event) => {
  event.preventDefault();
  send({ kind: "pair", code: /** @type {HTMLInputElement} */ (find("#code")).value });
};
