// Asks Chromium's PDF viewer for its document's text, with the messages that it takes from the page around it.

const VIEWER = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai";
const GREETING_INTERVAL_MS = 100;

export type Viewer = (HTMLIFrameElement | HTMLEmbedElement) & {
  postMessage?: Window["postMessage"];
  documentLoad?: Promise<any>;
};

function send(viewer: Viewer, type: string) {
  ("contentWindow" in viewer ? viewer.contentWindow : viewer)?.postMessage?.({ type }, "*");
}

/** The viewer's next message of this type. */
function next(type: string): Promise<any> {
  return new Promise((resolve) => {
    addEventListener("message", function hear({ origin, data }) {
      if (origin !== VIEWER || data.type !== type) return;
      removeEventListener("message", hear);
      resolve(data);
    });
  });
}

/** A greeting that comes before the viewer has started is lost, so it is repeated. */
function greet(viewer: Viewer) {
  send(viewer, "initialize");
  const greeting = setInterval(send, GREETING_INTERVAL_MS, viewer, "initialize");
  return next("documentLoaded").finally(() => clearInterval(greeting));
}

/**
 * Resolves to null if the document is damaged, or has not loaded in time, as when it waits for a password.
 * @param patience in milliseconds
 */
export async function main(viewer: Viewer, patience: number): Promise<string | null> {
  // The viewer tells of the load only once, so the answer is kept for later calls.
  viewer.documentLoad ??= greet(viewer);
  const loaded = await Promise.race([viewer.documentLoad, new Promise((resolve) => setTimeout(resolve, patience))]);
  if (loaded?.load_state !== "success") return null;
  send(viewer, "selectAll");
  send(viewer, "getSelectedText");
  return (await next("getSelectedTextReply")).selectedText;
}
