// Notices the short timers and the frames that an input asks for, as a debounce or a transition does, so that
// the reply can wait for them. The page's functions are wrapped only while one action runs.

const LONGEST_DELAY_MS = 500;
/** For a feed that has been scrolled to its end. */
const LONGEST_FEED_DELAY_MS = 2000;
/** A frame may be cancelled, or never come in a tab in the background. */
const LONGEST_FRAME_MS = 60;
const LONGEST_CHAIN = 3;
const ABANDONED_MS = 5000;

/**
 * Leaves a function under `Symbol.for(channel)` that waits for those timers, and tells whether there were any.
 * A hover counts the timers of the pointer's movement too, and a feed all, as its observer runs in no event.
 */
export function main(cause: "input" | "hover" | "feed") {
  const key = Symbol.for(channel);
  Reflect.get(window, key)?.restore();
  const longestDelay = cause === "feed" ? LONGEST_FEED_DELAY_MS : LONGEST_DELAY_MS;
  const original = { setTimeout, clearTimeout, requestAnimationFrame };
  const pending: Set<unknown> = new Set();
  let [chain, hasEnded] = [0, false];
  let wake: (() => void) | undefined;
  const finish = (timer: unknown) => pending.delete(timer) && !pending.size && wake?.();
  const isCaused = () => {
    const { event } = window;
    if (hasEnded || chain) return !hasEnded && chain < LONGEST_CHAIN;
    return (
      cause === "feed" ||
      (!!event &&
        !(event instanceof MessageEvent) &&
        (cause === "hover" || !/over|enter|move|out|leave/.test(event.type)))
    );
  };
  /** `callback` as the next link of the chain. */
  const linked = (callback: Function, timer: () => unknown) => {
    const link = chain + 1;
    return (...args: unknown[]) => {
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
        if (typeof callback !== "function" || delay > (chain ? LONGEST_DELAY_MS : longestDelay) || !isCaused())
          return Reflect.apply(set, self, [callback, delay, ...rest]);
        const timer: unknown = Reflect.apply(set, self, [linked(callback, () => timer), delay, ...rest]);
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
  // The page may have put a function of its own over a wrapper. That one stays, and the wrapper in it does nothing more.
  const restore = () => {
    if (Reflect.get(window, key) === drain) Reflect.deleteProperty(window, key);
    original.clearTimeout.call(window, abandoned);
    hasEnded = true;
    for (const [name, wrapper] of Object.entries(wrapped)) {
      if (Reflect.get(window, name) === wrapper) Reflect.set(window, name, Reflect.get(original, name));
    }
    wake?.();
  };
  const drain = async () => {
    const waits = pending.size > 0;
    if (waits) {
      await new Promise((resolve) => {
        wake = () => resolve(undefined);
        original.setTimeout.call(window, wake, longestDelay + LONGEST_DELAY_MS);
      });
    }
    restore();
    return waits;
  };
  const abandoned = original.setTimeout.call(window, restore, ABANDONED_MS);
  Object.assign(window, wrapped);
  Object.defineProperty(window, key, { value: Object.assign(drain, { restore }), configurable: true });
}
