// The page's words, in the person's language. This file, link.js and screen.js are served as one script.
/* oxlint-disable no-unused-vars -- the other files use `words` and `$` */

const ENGLISH = {
  title: "Your agent needs you",
  asks: "Your agent asks",
  done: "Done",
  cancel: "Cancel",
  popup: "Popup",
  plain: "Not encrypted",
  typing: "Type here",
  whole: "Fit",
  closer: "Zoom",
  gestures: "One finger taps and drags. Two fingers move and zoom.",
  private: "The agent is locked out until you finish, and your keys are not recorded.",
  left: "This link ends in {} min.",
  offline: "Connection lost. Trying again…",
  says: "The site says",
  ok: "OK",
  dismiss: "Dismiss",
  login: "Sign in to your gateway",
  loginWhy: "This link shows a browser tab on your OpenClaw gateway, so it needs the same login as the Control UI.",
  credential: "Gateway token or password",
  refused: "The gateway did not accept that.",
  go: "Continue",
  notices: {
    connecting: ["Connecting…", ""],
    done: ["Done", "The agent has the tab again. You can close this page."],
    cancelled: ["Cancelled", "The agent has the tab again, and is told that you cancelled."],
    lapsed: ["This link has run out", "The agent has the tab again. Ask it for a new link."],
    closed: ["This link no longer works", "Ask the agent for a new one."],
    taken: ["This link is open in another browser", "It serves only the first. If that was not you, ask the agent for a new link."],
  },
};

/** @type {typeof ENGLISH} */
const CHINESE = {
  title: "智能体需要你帮忙",
  asks: "智能体请你",
  done: "完成",
  cancel: "取消",
  popup: "弹出窗口",
  plain: "未加密",
  typing: "在此输入",
  whole: "全页",
  closer: "放大",
  gestures: "单指点按、拖动，双指移动、缩放。",
  private: "你完成之前，智能体无法查看或操作，你的按键不会被记录。",
  left: "链接将在 {} 分钟后失效。",
  offline: "连接已断开，正在重试…",
  says: "网站提示",
  ok: "确定",
  dismiss: "取消",
  login: "登录你的网关",
  loginWhy: "此链接会显示 OpenClaw 网关上的一个浏览器标签页，因此需要与控制界面相同的登录凭据。",
  credential: "网关令牌或密码",
  refused: "网关未接受该凭据。",
  go: "继续",
  notices: {
    connecting: ["正在连接…", ""],
    done: ["已完成", "标签页已交还智能体，你可以关闭此页。"],
    cancelled: ["已取消", "标签页已交还智能体，它会得知你已取消。"],
    lapsed: ["链接已过期", "标签页已交还智能体，请向它索取新链接。"],
    closed: ["此链接已失效", "请向智能体索取新链接。"],
    taken: ["此链接已在另一个浏览器中打开", "链接只对第一个浏览器有效。如果那不是你，请向智能体索取新链接。"],
  },
};

const words = navigator.language.startsWith("zh") ? CHINESE : ENGLISH;
/** @type {(selector: string) => any} */
const $ = (selector) => document.querySelector(selector);

document.documentElement.lang = words === CHINESE ? "zh" : "en";
document.title = words.title;
$("#typing").placeholder = $("#typing").ariaLabel = words.typing;
for (const element of document.querySelectorAll("[data-word]")) element.textContent = words[element.dataset.word];
