// Writes `answers.json`, `workflow.eref` and `home/` with the release whose executable is the argument.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

/** A desktop's token is kept under its server's address, so the test listens here too. */
const SERVER = "127.0.0.1:17432";
const SITE = "http://127.0.0.1:17431/";
const CONFIG = `# 团队的规则
[policy]
allow_domains = []
deny_domains = ["denied.localhost", "*.denied.localhost:8080"]
confirm = [{ action = "click", domains = ["bank.example"] }]
evaluate = true
allow_remote_evaluate = false
upload_roots = ["~/Documents"]
`;
const READINGS = ["log --all", "log --all --as-workflow", "log --failed", "stats", "devices"];

const here = (name) => path.join(import.meta.dirname, name);
const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "eref-")));
const home = path.join(cwd, "home");
const options = { cwd, env: { ...process.env, EREF: path.resolve(process.argv[2]), EREF_HOME: home } };
const start = (words) => spawn("sh", ["-c", `set -f; exec "$EREF" ${words}`], options);
const lines = (stream) => createInterface(stream)[Symbol.asyncIterator]();

function call(words) {
  return new Promise((done) =>
    execFile("sh", ["-c", `set -f; "$EREF" --json ${words.replaceAll("SITE", SITE)}`], options, (failure, out) =>
      done({ status: failure?.code ?? 0, ...(words.endsWith("--help") ? {} : JSON.parse(out)) }),
    ),
  );
}

/** Each value gives way to its type, and each list to its first entry. */
function shape(value) {
  if (Array.isArray(value)) return value.slice(0, 1).map(shape);
  if (typeof value !== "object") return `<${typeof value}>`;
  return value && Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shape(inner)]));
}

/** Sends each message as a line, and gives the answer to the last. */
async function converse(words, messages) {
  const child = start(words);
  const answers = lines(child.stdout);
  let answer;
  for (const message of messages) {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    if (message.id) answer = JSON.parse((await answers.next()).value);
  }
  child.stdin.end();
  await once(child, "exit");
  return answer;
}

async function pair() {
  const server = start(`serve --listen ${SERVER}`);
  await lines(server.stderr).next();
  const desktop = start(`connect ws://${SERVER} --name 书房 --code ${(await call("pair")).data.code}`);
  await lines(desktop.stderr).next();
  await call("--remote --session far tabs");
  await Promise.all([desktop, server].map((child) => child.kill() && once(child, "exit")));
}

/** Plays the plugin's part for calls of the built-in tool, which the bridge counts. */
function countCalls() {
  const calls = ["shadow", "beside", "beside"].flatMap((mode, number) => {
    const context = { agent: "main", sessionKey: `chat-${number}`, sessionId: "1", settings: { mode } };
    const after = { id: "1", toolName: "tool_describe", args: {}, texts: ["a page ".repeat(20 + number)] };
    return { id: number + 1, context, call: { after: { ...after, isError: number === 2 } } };
  });
  return converse("openclaw bridge", calls);
}

async function mcpTools(set) {
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } };
  const messages = [
    { id: 1, method: "initialize", params },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/list" },
  ].map((message) => ({ jsonrpc: "2.0", ...message }));
  const { tools } = (await converse(`mcp --tools ${set}`, messages)).result;
  return Object.fromEntries(tools.map((tool) => [tool.name, Object.keys(tool.inputSchema.properties ?? {})]));
}

const page = fs.readFileSync(here("page.html"));
const site = http.createServer((_, response) => response.end(page)).listen(new URL(SITE).port, "127.0.0.1");
fs.mkdirSync(home);
fs.writeFileSync(path.join(home, "config.toml"), CONFIG);
fs.writeFileSync(path.join(cwd, "page.html"), page);
fs.writeFileSync(path.join(cwd, "skill.md"), "Run `eref click button-提交`.\n");
await pair();
await countCalls();

const script = [];
for (const line of fs.readFileSync(here("script.txt"), "utf8").trim().split("\n")) {
  if (line.startsWith("#")) continue;
  const [words, wanted] = line.split(" => ");
  const { text, ...answer } = await call(words);
  if (wanted && wanted !== "exactly" && !text.includes(wanted)) throw new Error(`${line}\n${text}`);
  if (wanted !== "exactly" && answer.data) answer.data = shape(answer.data);
  if (answer.error) answer.error = { ...shape(answer.error), code: answer.error.code };
  script.push([words, answer]);
}

const login = "fill input[用户名] ada; fill input[Password] moss-secret; select select[Region] South";
await call(`--session flow run 'open SITE; ${login}; click button[Open] --in Birch; click button[提交]'`);
fs.writeFileSync(here("workflow.eref"), `${(await call("--session flow log --as-workflow")).text}\n`);
await call("shutdown");
site.close();

fs.rmSync(here("home"), { recursive: true, force: true });
const log = path.join(home, "logs/actions.jsonl");
fs.writeFileSync(log, fs.readFileSync(log, "utf8").replaceAll(cwd, "/home/ada"));
fs.rmSync(path.join(home, "pairing/codes"), { recursive: true });
for (const kept of ["config.toml", "logs", "gateway", "pairing"]) {
  fs.cpSync(path.join(home, kept), here(`home/${kept}`), { recursive: true });
}
const readings = [];
for (const words of READINGS) readings.push([words, await call(words)]);
const tools = [["single", await mcpTools("single")], ["split", await mcpTools("split")]];
await call("shutdown");
fs.rmSync(cwd, { recursive: true });

const rows = (entries) => `[\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n]`;
const answers = `{"script": ${rows(script)},\n"readings": ${rows(readings)},\n"tools": ${rows(tools)}}\n`;
fs.writeFileSync(here("answers.json"), answers);
