// Asks Chromium's PDF viewer for its document's text, with the messages that it takes from the page around it.

const VIEWER = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai";
const GREETING_INTERVAL_MS = 100;

/**
 * Resolves to null if the document does not load in time: it is damaged, or waits for a password.
 * @param {(HTMLIFrameElement | HTMLEmbedElement) & { postMessage?: Window["postMessage"], isLoaded?: boolean }} viewer
 * @param {number} patience in milliseconds
 * @returns {Promise<string | null>}
 */
export function main(viewer, patience) {
  /** @param {string} type */
  const send = (type) => ("contentWindow" in viewer ? viewer.contentWindow : viewer)?.postMessage?.({ type }, "*");
  const ask = () => ["selectAll", "getSelectedText"].forEach(send);
  return new Promise((resolve) => {
    const listening = new AbortController();
    // A message that comes before the viewer has started is lost.
    const greeting = setInterval(() => viewer.isLoaded || send("initialize"), GREETING_INTERVAL_MS);
    /** @param {string | null} text */
    const finish = (text) => {
      clearInterval(greeting);
      listening.abort();
      resolve(text);
    };
    /** @param {MessageEvent} message */
    const hear = ({ origin, data }) => {
      if (origin !== VIEWER) return;
      if (data.type === "getSelectedTextReply") finish(data.selectedText);
      if (data.type !== "documentLoaded") return;
      // The viewer says so only once.
      viewer.isLoaded = data.load_state === "success";
      if (viewer.isLoaded) ask();
      else finish(null);
    };
    addEventListener("message", hear, { signal: listening.signal });
    setTimeout(() => viewer.isLoaded || finish(null), patience);
    if (viewer.isLoaded) ask();
    else send("initialize");
  });
}
