// Prints, as JSON, what eref takes from the Playwright driver in the folder that is the last argument.
// Fails with one line if the driver is not built as expected.

const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

/** The modules of the driver's in-page script that roles, names and the `aria` format need. */
const MODULES = [
  "isomorphic/ariaSnapshot.ts",
  "isomorphic/stringUtils.ts",
  "isomorphic/yaml.ts",
  "isomorphic/ariaSnapshotRenderer.ts",
  "isomorphic/cssTokenizer.ts",
  "injected/src/ariaSnapshotDistiller.ts",
  "injected/src/domUtils.ts",
  "injected/src/roleUtils.ts",
  "injected/src/ariaSnapshot.ts",
];

/** As declared in `page/globals.d.ts`. */
const EXPORTS = [
  "beginAriaCaches",
  "endAriaCaches",
  "getAriaRole",
  "getAriaChecked",
  "getAriaDisabled",
  "getElementAccessibleNameText",
  "generateAriaTree",
  "ariaNodeElement",
  "renderAriaTreeAsJSON",
  "renderAriaSnapshotAsYaml",
];

/** The text of the module `name` in a bundle, where a comment with its path starts each. */
function moduleOf(bundle, name) {
  const source = bundle.split("\n// packages/").find((module) => module.startsWith(name));
  if (!source) throw new Error(`it has no ${name}`);
  return source.slice(name.length);
}

/** The value of the first literal that `pattern` captures in one of the bundle's modules. */
function literalOf(bundle, name, pattern) {
  const literal = moduleOf(bundle, name).match(pattern)?.[1];
  if (!literal) throw new Error(`its ${name} has changed`);
  return vm.runInNewContext(literal);
}

function extract(driver) {
  const bundle = fs.readFileSync(path.join(driver, "lib/coreBundle.js"), "utf8");
  const injected = literalOf(bundle, "playwright-core/src/generated/injectedScriptSource.ts", /= ('.*');/);
  const modules = MODULES.map((name) => moduleOf(injected, name)).join("");
  const ariaEngine = `(() => {${modules}\nreturn { ${EXPORTS} };\n})()`;
  // Throws if one of the functions is gone.
  vm.runInNewContext(ariaEngine);
  const switches = "playwright-core/src/server/chromium/chromiumSwitches.ts";
  const disabledFeatures = literalOf(bundle, switches, /disabledFeatures = (\[[^]*?\n *\])/);
  return { ariaEngine, disabledFeatures, devices: require(driver).devices };
}

try {
  console.log(JSON.stringify(extract(process.argv.at(-1))));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
