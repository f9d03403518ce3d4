// Which eref executable to run, and how.

import { existsSync, readFileSync } from "node:fs";
import { win32 } from "node:path";

export interface Program {
  binary: string;
  env: NodeJS.ProcessEnv;
}

interface Location {
  binary?: string;
  home?: string;
}

/** What `eref openclaw install` recorded. A plugin from a tarball has no such file. */
function installedBy(): Location {
  try {
    return JSON.parse(readFileSync(new URL("../installed.json", import.meta.url), "utf8")) as Location;
  } catch {
    return {};
  }
}

/** npm puts only a script, `eref.cmd`, on the PATH there, and running that would take a shell. */
export function findOnWindows(path: string, exists: (file: string) => boolean): string {
  const places = ["eref.exe", `node_modules/eref-win32-${process.arch}/bin/eref.exe`];
  return path.split(";").flatMap((folder) => places.map((place) => win32.join(folder, place))).find(exists) ?? "eref";
}

export function findProgram(settings: Location = {}): Program {
  const installed = installedBy();
  const home = settings.home ?? process.env.EREF_HOME ?? installed.home;
  return {
    binary: settings.binary ?? installed.binary ?? (process.platform === "win32" ? findOnWindows(process.env.PATH ?? "", existsSync) : "eref"),
    env: home ? { ...process.env, EREF_HOME: home } : process.env,
  };
}

export function cannotRun({ binary }: Program, cause: unknown): string {
  return (
    `error SETUP_INCOMPLETE: cannot run ${binary}: ${messageOf(cause)}. ` +
    "Run `eref openclaw install` again, or set plugins.entries.eref.config.binary."
  );
}

export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}
