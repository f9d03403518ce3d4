import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import { main as watchTimers } from "../src/main-world/timers.ts";

const original = { setTimeout, clearTimeout };
const page = Object.assign(globalThis, { window: globalThis, channel: "test", requestAnimationFrame: () => 0 });
const awaitTimers = (): Promise<boolean> => Reflect.get(page, Symbol.for("test"))();

/** Runs `handle` as the page's listener for an event. */
function during(type: string, handle: () => void) {
  Reflect.set(page, "event", new Event(type));
  handle();
  Reflect.set(page, "event", undefined);
}

beforeEach(() => watchTimers("input"));

test("a chain of short timers that an input starts is waited for", async () => {
  let hasRun = false;
  during("click", () => setTimeout(() => setTimeout(() => (hasRun = true), 5), 5));
  assert.deepEqual([await awaitTimers(), hasRun], [true, true]);
});

test("a long timer, a cancelled one, and those of a passing pointer or of no event are not", async () => {
  during("click", () => setTimeout(() => {}, 501));
  during("click", () => clearTimeout(setTimeout(() => {}, 5)));
  during("mousemove", () => setTimeout(() => {}, 5));
  setTimeout(() => {}, 5);
  assert.equal(await awaitTimers(), false);
});

test("the page has its own functions back afterwards", async () => {
  assert.notEqual(setTimeout, original.setTimeout);
  await awaitTimers();
  assert.deepEqual({ setTimeout, clearTimeout }, original);
});
