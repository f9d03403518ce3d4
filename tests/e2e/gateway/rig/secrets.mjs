// Making one-time codes as a site does, and looking for secrets on disk.

import { createHmac } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** RFC 6238. */
export function codeAt(key, step, digits) {
  const counter = Buffer.alloc(8);
  counter.writeBigUInt64BE(BigInt(step));
  const mac = createHmac("sha1", key).update(counter).digest();
  return String((mac.readUInt32BE(mac.at(-1) & 15) & 0x7fffffff) % 10 ** digits).padStart(digits, "0");
}

/** The files under `folder` that have one of `values`, in UTF-8 or as Chromium stores text. */
export function filesWith(folder, values) {
  const needles = values.flatMap((value) => [Buffer.from(value), Buffer.from(value, "utf16le")]);
  // Not `recursive`, which follows the plugin's link to all of OpenClaw.
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    try {
      if (entry.isDirectory()) return filesWith(path, values);
      const bytes = entry.isFile() && readFileSync(path);
      return bytes && needles.some((needle) => bytes.includes(needle)) ? [path] : [];
    } catch (error) {
      if (error.code === "ENOENT") return [];
      throw error;
    }
  });
}
