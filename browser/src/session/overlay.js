// Runs in a world of its own, in each document of a window that an agent controls.
/* global farewell -- the name of the event that ends it */

if (window === top) {
  const overlay = document.createElement("eref-overlay");
  overlay.ariaHidden = "true";
  overlay.style.cssText = "all:initial;position:fixed;inset:0;z-index:2147483647;pointer-events:none";

  const label = navigator.language.startsWith("zh") ? "智能体正在操作此窗口" : "An agent is controlling this window";
  const look = new CSSStyleSheet();
  look.replaceSync(`
    div { position: absolute; inset: 0; border: 3px solid #7c3aed; }
    div::after {
      content: "${label}";
      position: absolute; bottom: 0; left: 50%; translate: -50%; padding: 6px 16px 3px; white-space: nowrap;
      border-radius: 8px 8px 0 0; background: #7c3aed; color: white; font: 600 13px system-ui, sans-serif;
    }
    @media print { div { display: none; } }`);
  const root = overlay.attachShadow({ mode: "closed" });
  root.adoptedStyleSheets = [look];
  root.append(document.createElement("div"));

  // A page that tidies its root element must not be fought for ever.
  let attempts = 100;
  const observer = new MutationObserver(() => mount());
  const mount = () => {
    const html = document.documentElement;
    if (!html) return;
    observer.observe(html, { childList: true });
    if (document.body && !overlay.isConnected && attempts-- > 0) html.append(overlay);
    // A screenshot adds a style sheet that hides the overlay, but the page's CSP may keep it from applying.
    const hides = (child) => child.localName === "style" && child.textContent.includes(overlay.localName);
    overlay.style.display = [...html.children].some(hides) ? "none" : "block";
  };
  observer.observe(document, { childList: true });
  mount();

  addEventListener(farewell, () => {
    observer.disconnect();
    overlay.remove();
  }, { once: true });
}
