import * as fc from "fast-check";
import { expect, test } from "vitest";
import { deepFreeze, jsonEqual } from "./json.ts";
import { applyMergePatch, createMergePatch } from "./merge-patch.ts";

const key = fc.constantFrom("a", "b", "__proto__", "constructor");
const leaf = fc.oneof(fc.nat(2), fc.array(fc.nat(1), { maxLength: 2 }));
const objectOf = (value: fc.Arbitrary<unknown>) =>
  fc.array(fc.tuple(key, value), { maxLength: 3 }).map((entries) => deepFreeze(Object.fromEntries(entries)));
const document = objectOf(fc.oneof(leaf, objectOf(fc.oneof(leaf, objectOf(leaf)))));

test.each([
  [{ a: 1, b: 2 }, { a: null }, { b: 2 }],
  [{ a: { b: 1 } }, { a: { c: 2 } }, { a: { b: 1, c: 2 } }],
  [{ a: [1, 2] }, { a: [null] }, { a: [null] }],
  [{ a: 1 }, { a: { b: null } }, { a: {} }],
  [{ a: 1 }, { a: undefined }, { a: 1 }],
])("%j patched with %j is %j", (target, patch, result) => {
  expect(applyMergePatch(target, patch)).toStrictEqual(result);
});

test("a created patch gives the target, and is then empty", async () => {
  await fc.assert(
    fc.property(document, document, (before, after) => {
      const patched = applyMergePatch(before, createMergePatch(before, after));
      expect(jsonEqual(patched, after)).toBe(true);
      expect(JSON.stringify(createMergePatch(patched, after))).toBe("{}");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a created patch holds only what changed", () => {
  expect(createMergePatch({ a: { b: 1, c: 2 }, d: 3 }, { a: { b: 1, c: 4 } })).toEqual({
    a: { c: 4 },
    d: null,
  });
});
