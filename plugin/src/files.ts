// The gateway's folders: where uploads may come from, and where files go to be sent.

import { createReadStream } from "node:fs";
import { lstat, realpath } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { Readable } from "node:stream";

export async function uploadRoots(stateDir: string): Promise<{ uploads: string; inbound: string }> {
  const { resolvePreferredOpenClawTmpDir } = await import("openclaw/plugin-sdk/temp-path");
  return { uploads: join(resolvePreferredOpenClawTmpDir(), "uploads"), inbound: join(stateDir, "media", "inbound") };
}

/** The real path of a plain file under `root`. A link, hard or symbolic, could stand for any other file. */
export async function checkUpload({ root, path }: { root: string; path: string }): Promise<string> {
  const asked = resolve(root, path);
  const [real, realRoot, file] = await Promise.all([realpath(asked), realpath(root), lstat(asked)]);
  if (!real.startsWith(realRoot + sep) || !file.isFile() || file.nlink > 1) throw new Error("not a plain file in the root");
  return real;
}

export type Attachment = { name: string } & ({ path: string } | { base64: string });

/** Copies a file to where the `message` tool may send it from. The channel has its own limit on size. */
export async function share(file: Attachment): Promise<string> {
  const { saveMediaStream } = await import("openclaw/plugin-sdk/media-store");
  const bytes = "path" in file ? createReadStream(file.path) : Readable.from([Buffer.from(file.base64, "base64")]);
  return (await saveMediaStream(bytes, undefined, "outbound", Number.MAX_SAFE_INTEGER, file.name)).path;
}
