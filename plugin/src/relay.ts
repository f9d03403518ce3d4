// A plain DevTools address for the gateway's extension relay.
//
// The relay wants a proof of its key on the very connection that becomes the WebSocket (its "Browser Relay
// Authentication v2"), which Playwright cannot give. So a tunnel gives the proof, and then passes the bytes on.

import { createHash, createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Agent, createServer, type IncomingMessage, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { json } from "node:stream/consumers";

const HOST = "127.0.0.1";
const AUTH_PATH = "/_openclaw/relay/auth/v2";
const PURPOSE = { role: "cdp", transport: "connection", method: "SEQUENCE", resource: "/json/version -> /cdp", flow: "cdp" };
const HANDSHAKE_MS = 10_000;

export interface Tunnel {
  /** Whoever knows it can drive the user's tabs. */
  url: string;
  close(): void;
}

export async function openTunnel(relayPort: number, stateDir: string): Promise<Tunnel> {
  const path = `/?token=${randomBytes(32).toString("hex")}`;
  const keyFile = join(process.env.OPENCLAW_OAUTH_DIR ?? join(stateDir, "credentials"), "browser-extension-relay.secret");
  const server = createServer((_, response) => response.writeHead(404).end());
  server.on("upgrade", (upgrade: IncomingMessage, client: Duplex) => {
    client.on("error", () => client.destroy());
    if (!digest(upgrade.url ?? "").equals(digest(path))) return void client.destroy();
    connect(relayPort, keyFile, upgrade, client).catch(() => client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"));
  });
  await once(server.listen(0, HOST).unref(), "listening");
  return { url: `ws://${HOST}:${(server.address() as AddressInfo).port}${path}`, close: () => void server.close() };
}

async function connect(port: number, keyFile: string, upgrade: IncomingMessage, client: Duplex): Promise<void> {
  const key = Buffer.from((await readFile(keyFile, "utf8")).trim(), "hex");
  const relay = { host: HOST, port, agent: new Agent({ keepAlive: true, maxSockets: 1 }) };
  const signal = AbortSignal.timeout(HANDSHAKE_MS);
  const ask = async (path: string, body?: object) => {
    const options = { ...relay, path, method: body ? "POST" : "GET", headers: { "content-type": "application/json" } };
    const [response] = (await once(request(options).end(JSON.stringify(body)), "response", { signal })) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`the relay refused ${path}`);
    return (await json(response)) as Record<string, unknown>;
  };
  try {
    await prove(key, ask);
    await ask("/json/version");
    const upgrading = request({ ...relay, path: "/cdp", headers: { ...upgrade.headers, host: `${HOST}:${port}` } }).end();
    const [accepted, socket, head] = (await once(upgrading, "upgrade", { signal })) as [IncomingMessage, Duplex, Buffer];
    const headers = Object.entries(accepted.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    client.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
    client.write(head);
    socket.on("error", () => socket.destroy()).on("close", () => client.destroy());
    client.on("close", () => socket.destroy());
    client.pipe(socket).pipe(client);
  } finally {
    relay.agent.destroy();
  }
}

/** The relay proves the key first, so another program on its port gets no proof from eref. */
async function prove(key: Buffer, ask: (path: string, body: object) => Promise<Record<string, unknown>>): Promise<void> {
  const keyId = digest(key).toString("base64url").slice(0, 22);
  const clientNonce = randomBytes(32).toString("base64url");
  const challenge = await ask(`${AUTH_PATH}/challenge`, { v: 2, keyId, clientNonce, ...PURPOSE });
  const { instanceId, sessionId, serverNonce, issuedAtMs, expiresAtMs } = challenge;
  const terms = [keyId, instanceId, sessionId, clientNonce, serverNonce, issuedAtMs, expiresAtMs, ...Object.values(PURPOSE)];
  const proof = (party: string, ...more: string[]) =>
    createHmac("sha256", key).update(JSON.stringify(["openclaw.browser-relay.auth", 2, party, ...terms, ...more])).digest("base64url");
  if (challenge.serverProof !== proof("server")) throw new Error("the relay does not know the key");
  const clientProof = proof("client");
  const { acceptProof } = await ask(`${AUTH_PATH}/complete`, { v: 2, sessionId, clientProof });
  if (acceptProof !== proof("accept", clientProof)) throw new Error("the relay did not accept the proof");
}

function digest(bytes: string | Buffer): Buffer {
  return createHash("sha256").update(bytes).digest();
}
