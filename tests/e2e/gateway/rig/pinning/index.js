// A plugin for the tests, whose tool starts an agent's turn that is pinned to one tab.

import { randomUUID } from "node:crypto";

export default {
  id: "pinning",
  name: "pinning",
  register(api) {
    const tool = ({ config, workspaceDir }) => ({
      name: "pinned_turn",
      label: "pinned_turn",
      description: "Starts a turn that may use one tab",
      parameters: { type: "object", properties: { targetId: { type: "string" }, prompt: { type: "string" } } },
      async execute(_id, { targetId, prompt }) {
        const id = randomUUID();
        await api.runtime.agent.runEmbeddedAgent({
          config,
          workspaceDir,
          agentId: "beside",
          sessionId: id,
          sessionKey: `agent:beside:${id}`,
          runId: id,
          provider: "local",
          model: "scripted",
          prompt,
          timeoutMs: 600_000,
          toolBindings: { browser: { kind: "tab", tabId: 1, target: "host", profile: "openclaw", targetId } },
        });
        return { content: [], details: {} };
      },
    });
    api.registerTool(tool, { name: "pinned_turn" });
  },
};
