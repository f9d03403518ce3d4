// The pages, served on loopback under a policy that lets them load nothing from elsewhere.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";

/** @typedef {{ name: string, url: string }} Page */

export const repository = (/** @type {string} */ path) => join(import.meta.dirname, "../..", path);

const TEMPLATES = [
  {
    mount: "lte",
    release: "admin-lte@3.2.0",
    pages: ["index", "pages/forms/general", "pages/tables/data", "pages/mailbox/mailbox", "pages/examples/projects", "pages/examples/login"],
  },
  { mount: "sb", release: "startbootstrap-sb-admin-2@4.1.4", pages: ["tables", "register"] },
];
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html; charset=utf-8", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

/** Unpacks a template without its dependencies, which its built pages do not need. @param {string} release */
function unpack(release) {
  const cache = repository("benches/node_modules/.pages");
  if (!existsSync(join(cache, release))) {
    mkdirSync(cache, { recursive: true });
    const tarball = execFileSync("npm", ["pack", "--silent", release], { cwd: cache, encoding: "utf8" });
    execFileSync("tar", ["-xzf", tarball.trim()], { cwd: cache });
    renameSync(join(cache, "package"), join(cache, release));
  }
  return join(cache, release);
}

export class Site {
  /** @type {Map<string, string>} The folder behind each first part of a path. */
  #folders = new Map();
  #server = createServer((request, response) => this.#answer(request, response));
  #port = 0;
  /** @type {Page[]} */
  corpus = [];

  /** Serves the templates, and each HTML file in `folders`, as the corpus. @param {string[]} folders */
  static async start(folders) {
    const site = new Site();
    await once(site.#server.listen(0, "127.0.0.1").unref(), "listening");
    site.#port = /** @type {import("node:net").AddressInfo} */ (site.#server.address()).port;
    for (const [index, folder] of folders.entries()) {
      const files = readdirSync(folder).filter((file) => extname(file) === ".html");
      if (files.length === 0) throw new Error(`${folder} holds no .html file.`);
      const base = site.mount(`p${index}`, folder);
      site.corpus.push(...files.sort().map((file) => ({ name: basename(file, ".html"), url: `${base}/${encodeURIComponent(file)}` })));
    }
    for (const { mount, release, pages } of TEMPLATES) {
      const base = site.mount(mount, unpack(release));
      site.corpus.push(...pages.map((page) => ({ name: `${mount}/${basename(page)}`, url: `${base}/${page}.html` })));
    }
    return site;
  }

  /** Returns the folder's address. @param {string} name @param {string} folder */
  mount(name, folder) {
    this.#folders.set(name, folder);
    return this.url(`/${name}`);
  }

  /** @param {string} path */
  url(path) {
    return `http://127.0.0.1:${this.#port}${path}`;
  }

  /** @param {import("node:http").IncomingMessage} request @param {import("node:http").ServerResponse} response */
  async #answer(request, response) {
    const [, name, ...parts] = new URL(this.url(request.url ?? "/")).pathname.split("/");
    const read = async (/** @type {string} */ folder) => readFile(join(folder, join("/", ...parts.map(decodeURIComponent))));
    const folder = this.#folders.get(name);
    const body = folder && (await read(folder).catch(() => undefined));
    // One hard case frames this same server under its other name.
    const policy = `default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; form-action 'self'; frame-src 'self' http://localhost:${this.#port}`;
    const type = TYPES[extname(parts.at(-1) ?? "")] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "content-type": body ? type : "text/plain", "content-security-policy": policy }).end(body);
  }
}
