// Which eref executable to run, and how.

import { readFileSync } from "node:fs";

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

export function findProgram(settings: Location = {}): Program {
  const installed = installedBy();
  const home = settings.home ?? process.env.EREF_HOME ?? installed.home;
  return {
    binary: settings.binary ?? installed.binary ?? "eref",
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
