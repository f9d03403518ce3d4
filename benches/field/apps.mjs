// Installing, seeding, starting and stopping the applications. Each listens on loopback only.

import { execFileSync, spawn } from "node:child_process";
import { copyFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const SOURCES = join(import.meta.dirname, "apps");
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "eref/field");
export const PRISTINE = join(CACHE, "pristine");
const START_MS = 180_000;

/**
 * @typedef {object} App
 * @property {string} probe an address that answers once it is up
 * @property {(home: string) => void} install
 * @property {(home: string, data: string) => Promise<void> | void} seed fills the empty folder `data`
 * @property {(home: string, data: string) => string[]} command
 * @property {(home: string) => string[]} [crowd] runs its crowd.py, if the system's Python cannot
 */

/** @param {string} cwd @param {string[]} command */
const runIn = (cwd, [program, ...args]) => execFileSync(program, args, { cwd, stdio: ["ignore", "pipe", "inherit"], env: { ...process.env, DJANGO_SETTINGS_MODULE: "settings" } });

/** Gitea refuses to run as root, so root runs a copy of it as `nobody`. @param {string} home @param {string} data @param {string[]} args */
function gitea(home, data, args) {
  const binary = join(data, "gitea");
  if (!existsSync(binary)) copyFileSync(join(home, "bin/gitea"), binary);
  const isRoot = process.getuid?.() === 0;
  if (isRoot) runIn(data, ["chown", "-R", "nobody:", "."]);
  const asNobody = isRoot ? ["setpriv", "--reuid=nobody", `--regid=${String(runIn(data, ["id", "-g", "nobody"])).trim()}`, "--clear-groups", "env", "USER=nobody"] : ["env"];
  return [...asNobody, `HOME=${data}`, binary, "--work-path", data, "--config", join(data, "app.ini"), ...args];
}

/** Runs a script so that it imports the site where it runs and not the sources beside it. @param {string} home @param {string} script */
const inSite = (home, script) => [join(home, "bin/python"), "-c", "import runpy, sys; runpy.run_path(sys.argv[1])", join(SOURCES, script)];

/** @type {Record<string, App>} */
export const APPS = {
  gitea: {
    probe: "http://127.0.0.1:8801/api/healthz",
    install: (home) => void runIn(CACHE, ["micromamba", "create", "-qy", "-p", home, "-c", "conda-forge", "gitea=1.25.5"]),
    async seed(home, data) {
      copyFileSync(join(SOURCES, "gitea/app.ini"), join(data, "app.ini"));
      runIn(data, gitea(home, data, ["migrate"]));
      runIn(data, gitea(home, data, "admin user create --admin --username root-admin --password seed-only-1 --email admin@example.test --must-change-password=false".split(" ")));
      await start("gitea", data);
      try {
        runIn(data, ["python3", join(SOURCES, "gitea/seed.py")]);
      } finally {
        await stop(data);
      }
      rmSync(join(data, "gitea"));
      // Gitea notes its folder here, and each run has another.
      writeFileSync(join(data, "app.ini"), readFileSync(join(data, "app.ini"), "utf8").replace(/^WORK_PATH.*\n/m, ""));
    },
    command: (home, data) => gitea(home, data, ["web"]),
  },
  django: {
    probe: "http://127.0.0.1:8803/admin/login/",
    install(home) {
      runIn(CACHE, ["python3", "-m", "venv", home]);
      runIn(CACHE, [join(home, "bin/pip"), "install", "-q", "django>=5.2,<5.3", "django-simpleui==2026.1.13"]);
    },
    seed(home, data) {
      for (const part of ["settings.py", "urls.py", "shop"]) cpSync(join(SOURCES, "django", part), join(data, part), { recursive: true });
      const seed = `exec(open(${JSON.stringify(join(SOURCES, "django/seed.py"))}).read(), {})`;
      for (const args of [["makemigrations", "shop"], ["migrate"], ["shell", "-c", seed]]) runIn(data, [join(home, "bin/python"), "-m", "django", ...args]);
    },
    command: (home) => [join(home, "bin/python"), "-m", "django", "runserver", "--settings", "settings", "--noreload", "127.0.0.1:8803"],
  },
  nodered: {
    probe: "http://127.0.0.1:8804/flows",
    install: (home) => void runIn(CACHE, ["npm", "install", "--prefix", home, "--no-audit", "--no-fund", "node-red@4.1.18"]),
    seed(_, data) {
      copyFileSync(join(SOURCES, "nodered/settings.js"), join(data, "settings.js"));
      writeFileSync(join(data, "flows.json"), runIn(data, ["python3", join(SOURCES, "nodered/seed.py")]));
    },
    command: (home, data) => [process.execPath, join(home, "node_modules/node-red/red.js"), "--userDir", data, "--settings", join(data, "settings.js")],
  },
  wagtail: {
    probe: "http://127.0.0.1:8809/admin/login/",
    install(home) {
      runIn(CACHE, ["python3", "-m", "venv", home]);
      runIn(CACHE, [join(home, "bin/pip"), "install", "-q", "django>=5.2,<5.3", "wagtail==7.4.5"]);
    },
    seed(home, data) {
      for (const part of ["settings.py", "urls.py", "museum"]) cpSync(join(SOURCES, "wagtail", part), join(data, part), { recursive: true });
      for (const args of [["makemigrations", "museum"], ["migrate"]]) runIn(data, [join(home, "bin/python"), "-m", "django", ...args]);
      runIn(data, inSite(home, "wagtail/seed.py"));
    },
    command: (home) => [join(home, "bin/python"), "-m", "django", "runserver", "--settings", "settings", "--noreload", "127.0.0.1:8809"],
    crowd: (home) => inSite(home, "wagtail/crowd.py"),
  },
};

/** Adds records that no task is about. @param {string} name @param {string} data */
export const crowd = (name, data) => void runIn(data, APPS[name].crowd?.(join(CACHE, name)) ?? ["python3", join(SOURCES, name, "crowd.py")]);

const answers = (/** @type {string} */ url) => fetch(url).then((response) => response.ok, () => false);

/** @param {string} name @param {string} data */
export async function start(name, data) {
  const app = APPS[name];
  if (await answers(app.probe)) throw new Error(`something already answers at ${app.probe}. Stop it first.`);
  const [program, ...args] = app.command(join(CACHE, name), data);
  const log = openSync(join(data, "server.log"), "w");
  const server = spawn(program, args, { cwd: data, detached: true, stdio: ["ignore", log, log] });
  writeFileSync(join(data, "server.pid"), String(server.pid));
  for (const end = Date.now() + START_MS; !(await answers(app.probe)); await sleep(300)) {
    if (server.exitCode !== null || Date.now() > end) throw new Error(`${name} did not start. See ${join(data, "server.log")}.`);
  }
  server.unref();
}

/** Ends the server that was started in `data`. A process that works elsewhere only has its old number. @param {string} data */
export async function stop(data) {
  const file = join(data, "server.pid");
  if (!existsSync(file)) return;
  const pid = Number(readFileSync(file, "utf8"));
  const isOurs = () => readlink(`/proc/${pid}/cwd`).then((folder) => folder === data, () => false);
  if (await isOurs()) process.kill(pid);
  for (const end = Date.now() + START_MS; (await isOurs()) && Date.now() < end; ) await sleep(200);
  rmSync(file);
}

/** Starts an application on a fresh copy of its data, which is made on first use. @param {string} name @param {string} data */
export async function serve(name, data) {
  if (!existsSync(join(PRISTINE, name))) {
    console.error(`… installing and seeding ${name}`);
    mkdirSync(PRISTINE, { recursive: true });
    APPS[name].install(join(CACHE, name));
    const seeded = mkdtempSync(join(tmpdir(), "eref-field-"));
    await APPS[name].seed(join(CACHE, name), seeded);
    cpSync(seeded, join(PRISTINE, name), { recursive: true });
    rmSync(seeded, { recursive: true });
  }
  cpSync(join(PRISTINE, name), data, { recursive: true });
  await start(name, data);
}
