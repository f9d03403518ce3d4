import assert from "node:assert/strict";
import { test } from "node:test";

import { main as toJson } from "../src/main-world/value.ts";

Object.assign(globalThis, { window: globalThis, Node: class {} });

const plain = async (value: unknown, limit = 1000) => JSON.parse((await toJson(value, limit)).json);

test("what JSON cannot hold is put in words", async () => {
  const circle: Record<string, unknown> = { big: 1n, none: NaN, set: new Set([1]), map: new Map([["a", 2]]) };
  circle.self = circle;
  assert.deepEqual(await plain(circle), { big: "1", none: "NaN", set: [1], map: { a: 2 }, self: "[circular]" });
});

test("a long value is cut, and never inside a character", async () => {
  for (const limit of [10, 11]) {
    const text: string = await plain("😀".repeat(100), limit);
    assert.ok(text.length <= limit && text.endsWith("…") && text.isWellFormed(), text);
  }
});
