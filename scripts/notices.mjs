// Writes FOLDER/third-party: the licence notices of all that is compiled into eref for this machine's platform.
// The page's bundle, the plugin and the extension hold only eref's own code.
// Usage: node scripts/notices.mjs FOLDER

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/**
 * @typedef {object} Crate As `cargo metadata` gives it.
 * @property {string} name
 * @property {string} version
 * @property {string | null} source
 * @property {string | null} license
 * @property {string[]} authors
 * @property {string} manifest_path
 *
 * @typedef {{ title: string, about: string, texts: string[] }} Part
 */

const LICENCE_FILE = /(^|[\\/])\.?(licen[cs]e|unlicense|copying|copyright|notice)/i;

/** @type {(program: string, ...words: string[]) => string} */
const run = (program, ...words) =>
  execFileSync(program, words, { cwd: path.join(import.meta.dirname, ".."), encoding: "utf8", maxBuffer: 2 ** 28 }).trim();
/** @type {(...names: string[]) => string} */
const read = (...names) => fs.readFileSync(path.join(...names), "utf8").replaceAll("\r\n", "\n").trimEnd();

const host = run("rustc", "--print", "host-tuple");
const rustDocs = path.join(run("rustc", "--print", "sysroot"), "share/doc/rust");

/**
 * A licence's standard text, of which Rust's toolchain has copies.
 * @param {string | null} licence
 * @param {string} holders
 */
function standardText(licence, holders) {
  if (!holders || !fs.existsSync(path.join(rustDocs, "licenses", `${licence}.txt`))) {
    throw new Error(`no notice can be made for the licence "${licence}" of "${holders}"`);
  }
  return read(rustDocs, "licenses", `${licence}.txt`).replace("<year> <copyright holders>", holders);
}

/**
 * `cargo tree` knows which features are on, and so what is linked. `cargo metadata` knows where it lies.
 * @returns {Crate[]}
 */
function linkedCrates() {
  const tree = run("cargo", "tree", "--locked", "--package=eref", "--edges=normal,no-proc-macro", "--prefix=none");
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ").trim()));
  /** @type {{ packages: Crate[] }} */
  const { packages } = JSON.parse(run("cargo", "metadata", "--locked", "--format-version=1", `--filter-platform=${host}`));
  return packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`));
}

/**
 * Files at any depth count, since a crate may carry a C library with a licence of its own.
 * @param {Crate} crate
 * @returns {Part}
 */
function partOf({ name, version, license, authors, manifest_path }) {
  const folder = path.dirname(manifest_path);
  const texts = fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => LICENCE_FILE.test(file) && !file.endsWith(".rs") && fs.statSync(path.join(folder, file)).isFile())
    .sort()
    .map((file) => read(folder, file));
  if (texts.length === 0) {
    // Of a choice of licences, one will do.
    const licence = license?.split(/ OR |\//).includes("MIT") ? "MIT" : license;
    texts.push(standardText(licence, authors.join(", ") || `the authors of ${name}`));
  }
  return { title: `${name} ${version}`, about: `${license}. Source: https://crates.io/crates/${name}/${version}`, texts };
}

/**
 * What comes in through a crate or the linker, with no notice of its own.
 * @param {Part[]} crates
 * @returns {Part[]}
 */
function otherParts(crates) {
  const mozilla = crates.flatMap(({ texts }) => texts).find((text) => text.startsWith("Mozilla Public License Version 2.0"));
  const parts = [
    {
      title: "tiktoken, and its o200k_base vocabulary",
      about: "MIT. In tiktoken-rs. Source: https://github.com/openai/tiktoken",
      texts: [standardText("MIT", "OpenAI, Shantanu Jain")],
    },
    {
      title: "The Public Suffix List",
      about: "MPL-2.0 (https://mozilla.org/MPL/2.0/). In psl. Source: https://publicsuffix.org/list/",
      texts: mozilla ? [mozilla] : [],
    },
  ];
  const linker = [
    {
      title: "Zig's compiler runtime",
      about: "MIT. Source: https://ziglang.org/download/",
      texts: [standardText("MIT", "Zig contributors")],
    },
    {
      title: "libunwind",
      about: "Apache-2.0 WITH LLVM-exception. Source: https://github.com/llvm/llvm-project",
      texts: ["Apache-2.0", "LLVM-exception"].map((licence) => standardText(licence, "the LLVM Project")),
    },
  ];
  return host.endsWith("-linux-gnu") ? [...parts, ...linker] : parts;
}

const crates = linkedCrates().map(partOf);
const parts = [...crates, ...otherParts(crates)];
const texts = [...new Set(parts.flatMap((part) => part.texts))];
const notices = [
  "eref contains the software and data below. Each entry names the texts, further down, that apply to it.\n" +
    "The notices of Rust's standard library are in rust-standard-library.html.",
  ...parts.map(({ title, about, texts: own }) =>
    [title, about, [...new Set(own)].map((text) => `Text ${texts.indexOf(text) + 1}`).join(", ")].join("\n  "),
  ),
  ...texts.map((text, index) => `======== Text ${index + 1} ========\n\n${text}`),
];

const folder = path.join(process.argv[2], "third-party");
fs.mkdirSync(folder, { recursive: true });
fs.writeFileSync(path.join(folder, "NOTICES.txt"), `${notices.join("\n\n")}\n`);
fs.copyFileSync(path.join(rustDocs, "COPYRIGHT-library.html"), path.join(folder, "rust-standard-library.html"));
