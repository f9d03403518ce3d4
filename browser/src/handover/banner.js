// Runs in a world of its own, in each document of a window that was left to a person.
/* oxlint-disable no-unused-vars -- banner.rs calls it */

/** @param {string} reason @param {string} farewell the event that ends it @param {(text: string) => void} reportDone */
function showBanner(reason, farewell, reportDone) {
  if (window !== top) return;
  const isChinese = navigator.language.startsWith("zh");
  const banner = document.createElement("eref-overlay");
  banner.ariaHidden = "true";
  banner.style.cssText = "all:initial;position:fixed;bottom:0;left:50%;translate:-50%;z-index:2147483647";

  const look = new CSSStyleSheet();
  look.replaceSync(`
    div { display: flex; gap: 16px; align-items: center; max-width: 80vw; padding: 10px 12px 10px 16px;
      border-radius: 10px 10px 0 0; background: #1f2430; color: white; font: 14px system-ui, sans-serif; }
    button { flex: none; padding: 8px 18px; border: 0; border-radius: 6px; background: #15803d; color: white;
      font: inherit; font-weight: 600; cursor: pointer; }
    @media print { div { display: none; } }`);
  const [bar, button] = [document.createElement("div"), document.createElement("button")];
  button.append(isChinese ? "完成" : "Done");
  button.addEventListener("click", (event) => event.isTrusted && reportDone(""));
  bar.append(isChinese ? "智能体在等你" : "The agent is waiting for you", reason && `: ${reason}`, button);
  const root = banner.attachShadow({ mode: "closed" });
  root.adoptedStyleSheets = [look];
  root.append(bar);

  const mount = () => document.documentElement.append(banner);
  if (document.body) mount();
  else addEventListener("DOMContentLoaded", mount);
  addEventListener(farewell, () => {
    removeEventListener("DOMContentLoaded", mount);
    banner.remove();
  });
}
