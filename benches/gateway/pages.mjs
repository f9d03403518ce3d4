// The pages of the tasks: eref's own example, and two dashboard templates from npm.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";

import { repository } from "../../tests/e2e/gateway/rig/gateway.mjs";
import { listen } from "../../tests/e2e/gateway/rig/http.mjs";

const TEMPLATES = { "admin-lte": "3.2.0", "startbootstrap-sb-admin-2": "4.1.4" };
const TYPES = { ".html": "text/html; charset=utf-8", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
/** The templates name fonts on other hosts. */
const OWN_ORIGIN_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:";

/** Unpacks a template without its dependencies, which its built pages do not need. */
function unpack(name, version) {
  const folder = join(import.meta.dirname, "node_modules/.pages", `${name}@${version}`);
  if (existsSync(join(folder, "package.json"))) return folder;
  mkdirSync(folder, { recursive: true });
  const tarball = execFileSync("npm", ["pack", "--silent", `${name}@${version}`], { cwd: folder, encoding: "utf8" });
  execFileSync("tar", ["-xzf", tarball.trim(), "--strip-components", "1"], { cwd: folder });
  return folder;
}

export function servePages() {
  const folders = new Map(Object.entries(TEMPLATES).map(([name, version]) => [name, unpack(name, version)]));
  folders.set("eref", repository("examples"));
  return listen(async (request, response) => {
    const [, name, ...path] = new URL(request.url, "http://127.0.0.1").pathname.split("/");
    const body = folders.has(name) && (await readFile(join(folders.get(name), ...path)).catch(() => null));
    if (!body) return response.writeHead(404).end();
    const type = TYPES[extname(path.at(-1))] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "content-security-policy": OWN_ORIGIN_ONLY }).end(body);
  });
}
