import assert from "node:assert/strict";
import { test } from "node:test";
import { CUES, namesCue } from "../src/dom/cues.ts";

for (const [name, { example }] of Object.entries(CUES)) {
  const cue = name as keyof typeof CUES;
  test(`the cue ${name} is found as a word of its own`, () => {
    assert.ok(namesCue(example, cue));
    assert.ok(!namesCue(example.replaceAll(/[a-z]+/gi, "x$&x").toLowerCase(), cue));
  });
}

test("a variant or a denial is no cue", () => {
  for (const classes of ["disabled:opacity-50", "not-disabled", "un_disabled"])
    assert.ok(!namesCue(classes, "disabled"));
});
