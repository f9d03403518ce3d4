// Notices the short timers that an input starts, such as a debounce, so that the reply can wait for them.
// `setTimeout` is wrapped only while one action runs.

const LONGEST_DELAY_MS = 500;
const LONGEST_CHAIN = 3;
const ABANDONED_MS = 5000;

/** Leaves a function under `Symbol.for(channel)` that waits for those timers, and tells whether there were any. @param {boolean} hovering */
export function main(hovering) {
  const key = Symbol.for(channel);
  Reflect.get(window, key)?.();
  const original = { setTimeout, clearTimeout };
  /** @type {Set<unknown>} */
  const pending = new Set();
  let [chain, waited] = [0, false];
  /** @type {(() => void) | undefined} */
  let wake;
  const finish = (/** @type {unknown} */ timer) => pending.delete(timer) && !pending.size && wake?.();
  const isCaused = () => {
    const { event } = window;
    return chain ? chain < LONGEST_CHAIN : !!event && !(event instanceof MessageEvent) && (hovering || !/over|enter|move|out|leave/.test(event.type));
  };
  const wrapped = {
    setTimeout: new Proxy(original.setTimeout, {
      apply(set, self, [callback, delay, ...rest]) {
        if (typeof callback !== "function" || delay > LONGEST_DELAY_MS || !isCaused()) return Reflect.apply(set, self, [callback, delay, ...rest]);
        const link = chain + 1;
        const run = () => {
          chain = link;
          try {
            callback.apply(window, rest);
          } finally {
            chain = 0;
            finish(timer);
          }
        };
        const timer = Reflect.apply(set, self, [run, delay]);
        pending.add(timer);
        return timer;
      },
    }),
    clearTimeout: new Proxy(original.clearTimeout, {
      apply(clear, self, args) {
        finish(args[0]);
        return Reflect.apply(clear, self, args);
      },
    }),
  };
  const drain = async () => {
    Reflect.deleteProperty(window, key);
    original.clearTimeout.call(window, abandoned);
    if (pending.size) {
      waited = true;
      await new Promise((resolve) => {
        wake = () => resolve(undefined);
        original.setTimeout.call(window, wake, LONGEST_DELAY_MS * 2);
      });
    }
    if (window.setTimeout === wrapped.setTimeout) Object.assign(window, original);
    return waited;
  };
  const abandoned = original.setTimeout.call(window, drain, ABANDONED_MS);
  Object.assign(window, wrapped);
  Object.defineProperty(window, key, { value: drain, configurable: true });
}
