// Notices the short timers and the frames that an input asks for, as a debounce or a transition does, so that
// the reply can wait for them. The page's functions are wrapped only while one action runs.

const LONGEST_DELAY_MS = 500;
/** A frame may be cancelled, or never come in a tab in the background. */
const LONGEST_FRAME_MS = 60;
const LONGEST_CHAIN = 3;
const ABANDONED_MS = 5000;

/** Leaves a function under `Symbol.for(channel)` that waits for those timers, and tells whether there were any. @param {boolean} hovering */
export function main(hovering) {
  const key = Symbol.for(channel);
  Reflect.get(window, key)?.();
  const original = { setTimeout, clearTimeout, requestAnimationFrame };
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
  /** `callback` as the next link of the chain. @param {Function} callback @param {() => unknown} timer */
  const linked = (callback, timer) => {
    const link = chain + 1;
    return (/** @type {unknown[]} */ ...args) => {
      chain = link;
      try {
        callback.apply(window, args);
      } finally {
        chain = 0;
        finish(timer());
      }
    };
  };
  const wrapped = {
    setTimeout: new Proxy(original.setTimeout, {
      apply(set, self, [callback, delay, ...rest]) {
        if (typeof callback !== "function" || delay > LONGEST_DELAY_MS || !isCaused()) return Reflect.apply(set, self, [callback, delay, ...rest]);
        /** @type {unknown} */
        const timer = Reflect.apply(set, self, [linked(callback, () => timer), delay, ...rest]);
        pending.add(timer);
        return timer;
      },
    }),
    requestAnimationFrame: new Proxy(original.requestAnimationFrame, {
      apply(request, self, [callback]) {
        if (typeof callback !== "function" || !isCaused()) return Reflect.apply(request, self, [callback]);
        const overdue = original.setTimeout.call(window, () => finish(overdue), LONGEST_FRAME_MS);
        pending.add(overdue);
        return Reflect.apply(request, self, [linked(callback, () => overdue)]);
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
