// Packs an eref executable for this machine's platform as an npm package, and prints the tarball's path.
// Usage: node scripts/npm-package.mjs EXECUTABLE FOLDER

import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const [executable, folder] = process.argv.slice(2).map((argument) => path.resolve(argument));
const repository = path.join(import.meta.dirname, "..");

/** npm then refuses the package on a system whose C library cannot run it. */
function libc() {
  if (process.platform !== "linux") return undefined;
  return [process.report.getReport().header.glibcVersionRuntime ? "glibc" : "musl"];
}

const program = process.platform === "win32" ? "bin/eref.exe" : "bin/eref";
const manifest = {
  name: `eref-${process.platform}-${process.arch}`,
  version: execFileSync(executable, ["--version"], { encoding: "utf8" }).trim().split(" ")[1],
  description: "Read and work a web page in few tokens, and never act on the wrong element",
  license: "MIT OR Apache-2.0",
  // The executable itself: a script in front of it would add Node's start to every command.
  bin: { eref: program },
  os: [process.platform],
  cpu: [process.arch],
  libc: libc(),
  engines: { node: ">=20" },
};

const staging = fs.mkdtempSync(path.join(os.tmpdir(), "eref-package-"));
try {
  const documents = fs.readdirSync(repository).filter((name) => /^LICENSE-|\.md$/.test(name));
  for (const name of [...documents, "docs", "examples"]) {
    fs.cpSync(path.join(repository, name), path.join(staging, name), { recursive: true });
  }
  execFileSync(process.execPath, [path.join(import.meta.dirname, "notices.mjs"), staging]);
  fs.cpSync(executable, path.join(staging, program));
  fs.writeFileSync(path.join(staging, "package.json"), JSON.stringify(manifest, null, 2));
  const name = execSync("npm pack --silent", { cwd: staging, encoding: "utf8" }).trim();
  fs.cpSync(path.join(staging, name), path.join(folder, name));
  console.log(path.join(folder, name));
} finally {
  fs.rmSync(staging, { recursive: true });
}
