// Bundles `src/` into `dist/`, which is committed so that building eref needs no npm.
// With `--check`, it fails if `dist/` is out of date.

import { buildSync } from "esbuild";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const here = import.meta.dirname;

/** A script that assigns one export of `entry` to `exported`, a variable that `driver/scripts.rs` declares. */
function bundle(entry: string, name: string): string {
  const { outputFiles } = buildSync({
    stdin: { contents: `import { ${name} } from "./src/${entry}"; exported = ${name};`, resolveDir: here },
    bundle: true,
    format: "esm",
    // Names stay, so that a stack trace can be read.
    minifyWhitespace: true,
    lineLimit: 200,
    write: false,
  });
  return outputFiles[0].text;
}

const scripts = new Map([["world.js", bundle("api.ts", "api")]]);
for (const file of readdirSync(join(here, "src/main-world"))) {
  scripts.set(`${basename(file, ".ts")}.js`, bundle(`main-world/${file}`, "main"));
}

for (const [name, text] of scripts) {
  const path = join(here, "dist", name);
  if (readFileSync(path, { encoding: "utf8", flag: "a+" }) === text) continue;
  if (process.argv.includes("--check")) throw new Error(`${path} is out of date. Run: npm run -C page build`);
  writeFileSync(path, text);
}
