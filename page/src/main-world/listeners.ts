// Reports the elements on which the page listens. DevTools shows a world only its own listeners.

const CLICKS = ["click", "mousedown", "pointerdown", "mouseup", "dblclick"];

export function main() {
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      const tag = element.localName;
      if (tag === "button" || tag === "input" || (tag === "a" && element.hasAttribute("href"))) continue;
      const listeners = getEventListeners(element);
      // A framework's root listens for everything, on behalf of what is inside.
      if (listeners.paste && listeners.drop) continue;
      if (CLICKS.some((type) => listeners[type]))
        element.dispatchEvent(new CustomEvent(channel, { composed: true, detail: "click" }));
      if (listeners.wheel) element.dispatchEvent(new CustomEvent(channel, { composed: true, detail: "wheel" }));
    }
  }
}
