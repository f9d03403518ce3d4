// A chat channel for the tests. It loads an attachment as real channels do, and leaves it in a folder.

import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { loadWebMedia } from "openclaw/plugin-sdk/web-media";

const sent = { channel: "outbox", messageId: "1" };

export default {
  id: "outbox",
  name: "outbox",
  register(api) {
    const sendMedia = async ({ to, mediaUrl, mediaLocalRoots }) => {
      const { buffer, fileName } = await loadWebMedia(mediaUrl, { localRoots: mediaLocalRoots, optimizeImages: false });
      const folder = join(api.runtime.state.resolveStateDir(), "outbox", to);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, fileName), buffer);
      return sent;
    };
    api.registerChannel({
      plugin: {
        id: "outbox",
        meta: { id: "outbox", label: "Outbox", selectionLabel: "Outbox", docsPath: "/outbox", blurb: "For tests" },
        capabilities: { chatTypes: ["direct"], media: true },
        config: { listAccountIds: () => ["default"], resolveAccount: () => ({ accountId: "default" }), isConfigured: () => true },
        // The gateway is not ready while a channel is not running.
        gateway: { startAccount: ({ abortSignal }) => once(abortSignal, "abort") },
        messaging: { targetResolver: { looksLikeId: () => true } },
        outbound: { deliveryMode: "direct", sendText: async () => sent, sendMedia },
      },
    });
  },
};
