// Asks Chromium's PDF viewer for its document's text, with the messages that it takes from the page around it.

const VIEWER = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai";
const GREETING_INTERVAL_MS = 100;

/** @typedef {(HTMLIFrameElement | HTMLEmbedElement) & { postMessage?: Window["postMessage"], documentLoad?: Promise<any> }} Viewer */

/** @param {Viewer} viewer @param {string} type */
function send(viewer, type) {
  ("contentWindow" in viewer ? viewer.contentWindow : viewer)?.postMessage?.({ type }, "*");
}

/** The viewer's next message of this type. @param {string} type @returns {Promise<any>} */
function next(type) {
  return new Promise((resolve) => {
    addEventListener("message", function hear({ origin, data }) {
      if (origin !== VIEWER || data.type !== type) return;
      removeEventListener("message", hear);
      resolve(data);
    });
  });
}

/** A greeting that comes before the viewer has started is lost, so it is repeated. @param {Viewer} viewer */
function greet(viewer) {
  send(viewer, "initialize");
  const greeting = setInterval(send, GREETING_INTERVAL_MS, viewer, "initialize");
  return next("documentLoaded").finally(() => clearInterval(greeting));
}

/**
 * Resolves to null if the document is damaged, or has not loaded in time, as when it waits for a password.
 * @param {Viewer} viewer
 * @param {number} patience in milliseconds
 * @returns {Promise<string | null>}
 */
export async function main(viewer, patience) {
  // The viewer tells of the load only once, so the answer is kept for later calls.
  viewer.documentLoad ??= greet(viewer);
  const loaded = await Promise.race([viewer.documentLoad, new Promise((resolve) => setTimeout(resolve, patience))]);
  if (loaded?.load_state !== "success") return null;
  send(viewer, "selectAll");
  send(viewer, "getSelectedText");
  return (await next("getSelectedTextReply")).selectedText;
}
