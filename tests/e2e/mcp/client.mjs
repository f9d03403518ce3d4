// The official MCP client, worked by the Rust tests: one JSON line in for each call, and one out.
import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const { args = [], url, token, answers } = JSON.parse(process.argv[2]);
const transport = url
  ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
  : new StdioClientTransport({ command: process.env.EREF, args: ["mcp", ...args], env: process.env });
const client = new Client({ name: "test", version: "1" }, { capabilities: answers ? { elicitation: {} } : {} });

const questions = [];
if (answers) {
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    questions.push(params);
    return answers.shift();
  });
}

const print = (value) => console.log(JSON.stringify(value));
await client.connect(transport);
print(await client.listTools());

let latest;
for await (const line of createInterface({ input: process.stdin })) {
  const call = JSON.parse(line);
  if (call === "cancel") {
    latest.abort();
    continue;
  }
  latest = new AbortController();
  const progress = [];
  const onprogress = (notice) => progress.push(notice.progress);
  client.callTool(call, undefined, { signal: latest.signal, timeout: 120_000, onprogress }).then(
    (result) => print({ ...result, progress, questions: questions.splice(0) }),
    (error) => print({ thrown: String(error) }),
  );
}
await transport.terminateSession?.();
await client.close();
