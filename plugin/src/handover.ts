// Passes hand-over links through the gateway's own HTTP server, so that they reach as far as it does.

import { type IncomingMessage, request, type ServerResponse } from "node:http";

import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

import { shared } from "./shared.ts";

const USUAL_PORT = 18789;
const PATH = /^\/eref\/(handover|live)\/[0-9a-f]+(\/\d+)?$/;

/** Notes the loopback port that eref serves links on, and gives the origin at which a person finds them. */
export function publish(port: number, { gateway }: OpenClawConfig): string {
  shared.bridge.handoverPort = port;
  if (gateway?.publicOrigin) return new URL(gateway.publicOrigin).origin;
  const host = (gateway?.bind === "custom" && gateway.customBindHost) || "127.0.0.1";
  return `${gateway?.tls?.enabled ? "https" : "http"}://${host}:${process.env.OPENCLAW_GATEWAY_PORT ?? gateway?.port ?? USUAL_PORT}`;
}

export function serveHandovers(api: OpenClawPluginApi): void {
  // A link cannot carry the gateway's login. So the page, which is the same for every link, is open, and asks for it.
  api.registerHttpRoute({ path: "/eref/handover", match: "prefix", auth: "plugin", handler: passOn("/eref/handover/") });
  const auth = api.pluginConfig?.handoverLogin === false ? "plugin" : "gateway";
  api.registerHttpRoute({ path: "/eref/live", match: "prefix", auth, handler: passOn("/eref/live/") });
}

/** Only paths under `prefix` go through, however the gateway matched them, and never the gateway's login. */
function passOn(prefix: string): (incoming: IncomingMessage, outgoing: ServerResponse) => boolean {
  return (incoming, outgoing) => {
    const [port, path] = [shared.bridge.handoverPort, incoming.url?.split("?")[0] ?? ""];
    const gone = () => outgoing.writeHead(404, { "content-type": "text/plain" }).end("This link no longer works. Ask for a new one.\n");
    if (port === undefined || !path.startsWith(prefix) || !PATH.test(path)) return Boolean(gone());
    const visitor = incoming.headers["x-visitor"];
    const headers = visitor === undefined ? {} : { "x-visitor": visitor };
    const onward = request({ host: "127.0.0.1", port, path, method: incoming.method, headers, agent: false }, (answer) => {
      const { connection: _, ...kept } = answer.headers;
      // Not `pipeline`, which throws if the person has left meanwhile, and so would end the gateway.
      answer.on("error", () => outgoing.destroy()).pipe(outgoing.writeHead(answer.statusCode ?? 502, kept));
    });
    outgoing.on("close", () => onward.destroy());
    onward.on("error", () => (outgoing.headersSent ? outgoing.destroy() : gone()));
    incoming.pipe(onward);
    return true;
  };
}
