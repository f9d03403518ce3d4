// A real gateway with its own state, ports and browser, which reaches nothing but loopback.

import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";

import { freePorts, until } from "./http.mjs";
import { serveModel } from "./model.mjs";

export const repository = (path) => join(import.meta.dirname, "../../../..", path);
export const EREF = process.env.EREF ?? repository("target/debug/eref");
/** The pinned release, unless another is to be tried. */
export const OPENCLAW_PACKAGE = process.env.EREF_TEST_OPENCLAW ?? repository("node_modules/openclaw");
const OPENCLAW = join(OPENCLAW_PACKAGE, "../.bin/openclaw");
/** The browser listens 11 ports above the gateway. */
const PORTS = 12;

function configuration({ port, token, modelPort, folder, browser }) {
  const model = { id: "scripted", name: "scripted", input: ["text", "image"], contextWindow: 128_000, maxTokens: 4096 };
  const provider = { baseUrl: `http://127.0.0.1:${modelPort}/v1`, apiKey: "none", api: "openai-completions", models: [model] };
  return {
    gateway: {
      mode: "local",
      bind: "loopback",
      port,
      auth: { mode: "token", token },
      http: { endpoints: { chatCompletions: { enabled: true } } },
    },
    discovery: { mdns: { mode: "off" } },
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    // Its review of earlier turns would call the scripted model in the middle of a later one.
    skills: { workshop: { autonomous: { mode: "off" } } },
    logging: { file: join(folder, "gateway.log") },
    models: { catalogRefresh: { enabled: false }, providers: { local: provider } },
    agents: {
      defaults: { heartbeat: { every: "0m" }, model: { primary: "local/scripted" }, workspace: join(folder, "workspace"), skipBootstrap: true },
    },
    browser: {
      headless: true,
      noSandbox: true,
      executablePath: browser,
      ssrfPolicy: { allowedHostnames: ["127.0.0.1"] },
      extraArgs: ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
    },
  };
}

function merge(base, patch) {
  const isObject = (value) => value?.constructor === Object;
  for (const [key, value] of Object.entries(patch)) {
    base[key] = isObject(value) && isObject(base[key]) ? merge(base[key], value) : value;
  }
  return base;
}

export class Gateway {
  folder = mkdtempSync(join(tmpdir(), "eref-gateway-"));
  home = join(this.folder, "eref");
  token = randomUUID();
  output = "";
  /** What sets the environment of the running gateway apart from that of its operator. */
  serviceEnv = {};
  env = {
    HOME: process.env.HOME,
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
    PATH: [dirname(process.execPath), dirname(OPENCLAW), process.env.PATH].join(delimiter),
    OPENCLAW_HOME: this.folder,
    OPENCLAW_STATE_DIR: this.folder,
    EREF_HOME: this.home,
    // No test starts a sandbox, and none must find a container engine to start one in.
    DOCKER_HOST: `unix://${this.folder}/none`,
    // In another locale Chromium calls every file with a Chinese name "download".
    LANG: "C.UTF-8",
    NO_COLOR: "1",
  };

  static async create() {
    const gateway = new Gateway();
    gateway.model = await serveModel();
    gateway.port = await freePorts(PORTS);
    const browser = process.env.EREF_BROWSER;
    writeFileSync(gateway.#configFile, JSON.stringify(configuration({ ...gateway, modelPort: gateway.model.port, browser })));
    return gateway;
  }

  get #configFile() {
    return join(this.folder, "openclaw.json");
  }

  configure(patch) {
    writeFileSync(this.#configFile, JSON.stringify(merge(JSON.parse(readFileSync(this.#configFile, "utf8")), patch)));
  }

  /** Changes the configuration of the running gateway. */
  async reconfigure(patch) {
    const reloads = () => this.output.split("hot reload applied").length;
    const before = reloads();
    this.configure(patch);
    await until("the gateway has read the setting", () => reloads() > before, 180_000);
  }

  /** Sets eref's policy, and gives a function that restores the one before. */
  setPolicy(rules) {
    const file = join(this.home, "config.toml");
    const before = readFileSync(file);
    writeFileSync(file, `[policy]\n${rules}\n`);
    return () => writeFileSync(file, before);
  }

  /** Runs a program as the gateway's operator would, and returns what it printed. */
  run(program, ...args) {
    return this.feed(undefined, program, ...args);
  }

  /** Like `run`, with `input` on the program's standard input. */
  async feed(input, program, ...args) {
    const running = promisify(execFile)(program, args, { env: this.env, cwd: this.folder });
    running.child.stdin.end(input || undefined);
    return (await running).stdout;
  }

  /** On a starved machine the gateway can miss its own deadline for a lease, and exit. It gets three tries. */
  async start(tries = 3) {
    try {
      await this.#launch();
    } catch (error) {
      if (tries === 1 || !this.output.includes("lease heartbeat did not become ready")) throw error;
      this.output = "";
      await this.start(tries - 1);
    }
  }

  async #launch() {
    this.process = spawn(OPENCLAW, ["gateway", "run"], { env: { ...this.env, ...this.serviceEnv }, cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on("data", (chunk) => (this.output += chunk));
    await until("the gateway is ready", async () => {
      if (this.process.exitCode !== null) throw new Error(`the gateway ended:\n${this.output.slice(0, 3000)}`);
      return (await fetch(`http://127.0.0.1:${this.port}/readyz`).catch(() => null))?.ok;
    });
  }

  /** Starts it again, with these changes to its environment. */
  async restart(variables) {
    await this.#halt();
    Object.assign(this.serviceEnv, variables);
    await this.start();
  }

  async #halt() {
    if (this.process?.exitCode === null) {
      await this.browser("main", { action: "stop" }).catch(() => {});
      this.process.kill();
      await once(this.process, "exit");
    }
  }

  async stop() {
    await this.#halt();
    await this.run(EREF, "shutdown");
    await this.model.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  post(path, body, headers = {}) {
    return fetch(`http://127.0.0.1:${this.port}${path}`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  }

  /** Calls a tool over HTTP, with no model. `session` is an agent's id, or that and `:NAME`. */
  async invoke(session, tool, args) {
    const [agent, name = "http"] = session.split(":");
    const response = await this.post("/tools/invoke", { tool, args, sessionKey: `agent:${agent}:${name}` });
    const { result, error } = await response.json();
    const text = result?.content.map((block) => block.text ?? "").join("\n") ?? error.message;
    return { status: response.status, text, details: result?.details };
  }

  browser(session, args) {
    return this.invoke(session, "browser", args);
  }

  async eref(session, command) {
    return (await this.invoke(session, "eref", { command })).text;
  }

  /** Runs an agent's turn in a new session, with `script` as the model. */
  turn(agent, script, name = randomUUID()) {
    const headers = { "x-openclaw-session-key": `agent:${agent}:${name}` };
    return this.play(script, async (content) => {
      const body = { model: `openclaw/${agent}`, messages: [{ role: "user", content }] };
      return (await this.post("/v1/chat/completions", body, headers)).text();
    });
  }

  /** Has `script` play the model in the turn that `start` runs, with the prompt that it is given. */
  async play(script, start) {
    const turn = this.model.newTurn();
    const ended = start(turn.prompt).then(
      (outcome) => turn.fail(new Error(`the turn ended early: ${JSON.stringify(outcome)}`)),
      (error) => turn.fail(error),
    );
    try {
      await turn.nextRequest();
      await script(turn);
    } finally {
      turn.finish();
      await ended;
    }
    return turn;
  }

  /** Like `play`, for a turn that `start` only sets off, such as a subagent's. */
  async playAside(script, start) {
    const turn = this.model.newTurn();
    try {
      await start(turn.prompt);
      await turn.nextRequest();
      await script(turn);
    } finally {
      turn.finish();
    }
  }

  /** Runs a script once as a cron job of `agent`, with no model, and gives the record of the run. */
  async cronScript(agent, script) {
    const finished = Promise.withResolvers();
    const operator = await this.operator((event, payload) => event === "cron" && payload.action === "finished" && finished.resolve(payload));
    try {
      const schedule = { kind: "every", everyMs: 86_400_000 };
      const job = { name: "script", agentId: agent, schedule, sessionTarget: "isolated", payload: { kind: "script", script }, delivery: { mode: "none" } };
      const { id } = await operator.request("cron.add", job);
      await operator.request("cron.run", { id, mode: "force" });
      const { status, summary, error } = await finished.promise;
      await operator.request("cron.remove", { id });
      return { status, summary, error };
    } finally {
      operator.stop();
    }
  }

  /** Connects as the operator, and gives each request for approval to `decide`. */
  approver(decide) {
    const onEvent = (event, payload, client) =>
      event === "plugin.approval.requested" && client.request("plugin.approval.resolve", { id: payload.id, decision: decide(payload.request) });
    return this.operator(onEvent, ["approvals"]);
  }

  /** Connects as the operator. `caps` are the kinds of events that it asks for. */
  async operator(onEvent = () => {}, caps = []) {
    const { GatewayClient } = await import("openclaw/plugin-sdk/gateway-runtime");
    const { promise, resolve, reject } = Promise.withResolvers();
    const client = new GatewayClient({
      url: `ws://127.0.0.1:${this.port}`,
      token: this.token,
      env: this.env,
      deviceIdentity: null,
      clientName: "gateway-client",
      mode: "backend",
      caps,
      scopes: ["operator.admin", "operator.approvals"],
      onHelloOk: () => resolve(client),
      onConnectError: reject,
      onEvent: ({ event, payload }) => void onEvent(event, payload, client),
    });
    client.start();
    return promise;
  }

  /** The id of the eref process that this gateway has started. */
  async bridgePid() {
    const lines = (await this.run("ps", "-A", "-ww", "-o", "pid=,ppid=,args=")).trim().split("\n");
    const processes = new Map(lines.map((line) => line.trim().split(/\s+/)).map(([pid, ...rest]) => [pid, rest]));
    const isOurs = (pid) => pid === `${this.process.pid}` || (processes.has(pid) && pid !== "0" && isOurs(processes.get(pid)[0]));
    const bridges = [...processes].filter(([pid, words]) => words.at(-1) === "bridge" && isOurs(pid));
    if (bridges.length !== 1) throw new Error(`the gateway has ${bridges.length} bridges`);
    return Number(bridges[0][0]);
  }
}
