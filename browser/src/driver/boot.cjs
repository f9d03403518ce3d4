// Starts the Playwright driver with V8's code cache, which spares compiling 6 MB of script each time.
// Arguments: the driver's folder, and a folder for the cache.

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const v8 = require("node:v8");
const vm = require("node:vm");

/** Long enough for a launch and a first page, whose functions then go into the cache too. */
const WARM_AFTER_MS = 2500;
const [driver, cacheFolder] = process.argv.slice(-2);

/** @param {string} name */
function loadCached(name) {
  const filename = fs.realpathSync(path.join(driver, "lib", name));
  const cacheFile = path.join(cacheFolder, `${name}-${process.version}-${process.arch}`);
  const cachedData = fs.existsSync(cacheFile) ? fs.readFileSync(cacheFile) : undefined;
  const script = new vm.Script(Module.wrap(fs.readFileSync(filename, "utf8")), { filename, cachedData });
  const bundle = new Module(filename);
  const requireFrom = Module.createRequire(filename);
  requireFrom.cache[filename] = bundle;
  script.runInThisContext()(bundle.exports, requireFrom, bundle, filename, path.dirname(filename));
  bundle.loaded = true;
  if (cachedData && !script.cachedDataRejected) return;
  let isSaved = false;
  const save = () => {
    try {
      if (isSaved) return;
      isSaved = true;
      fs.mkdirSync(cacheFolder, { recursive: true });
      fs.writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
      fs.renameSync(`${cacheFile}.${process.pid}`, cacheFile);
    } catch {
      // A read-only cache only makes the next start slower.
    }
  };
  setTimeout(save, WARM_AFTER_MS).unref();
  process.on("exit", save);
}

const cli = path.join(driver, "cli.js");
process.argv = [process.argv[0], cli, "run-driver"];
// The driver's argument parser would otherwise take `-e` to mean that there is no script's name to skip.
process.execArgv = [];
loadCached("utilsBundle.js");
loadCached("coreBundle.js");
require(cli);
// V8 lets garbage pile up to several times the live heap. A flag that is set sooner would void the code caches.
setTimeout(() => v8.setFlagsFromString("--heap-growing-percent=20"), 2 * WARM_AFTER_MS).unref();
