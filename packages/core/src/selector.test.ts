import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ConfigurationError } from "./errors.ts";
import { formatSelector, matchesSelector } from "./selector.ts";

test.each([
  ["", true],
  ["tier=web", true],
  [" tier == web ", true],
  ["tier=", false],
  ["tier!=web", false],
  ["env!=dev", true],
  ["tier in (db, web),!env", true],
  ["tier notin (db,web)", false],
  ["env notin (dev)", true],
  ["tier,env", false],
  ["constructor", false],
])("%j on tier=web is %s", (selector, matches) => {
  expect(matchesSelector(selector, { tier: "web" })).toBe(matches);
});

test.each([
  "a,",
  "=b",
  "a=b c",
  "a in (b",
  "a in b",
  "!",
  `a=${"b".repeat(64)}`,
  { matchLabels: { a: "b,c=d" } },
  { matchExpressions: [{ key: "a", operator: "In" }] },
  { matchExpressions: [{ key: "a", operator: "Near" }] },
])("refuses %j", (selector) => {
  expect(() => formatSelector(selector)).toThrow(ConfigurationError);
});

test("the text means the same as the object, whatever its order", async () => {
  const key = fc.constantFrom("a", "in", "example.com/b");
  const value = fc.constantFrom("", "x", "y.1");
  const requirement = fc.oneof(
    fc.record({
      key,
      operator: fc.constantFrom("In", "NotIn"),
      values: fc.array(value, { minLength: 1, maxLength: 3 }),
    }),
    fc.record({ key, operator: fc.constantFrom("Exists", "DoesNotExist") }),
  );
  await fc.assert(
    fc.property(
      fc.array(requirement, { maxLength: 3 }),
      fc.dictionary(key, value),
      (matchExpressions, labels) => {
        const text = formatSelector({ matchExpressions });
        expect(matchesSelector(text, labels)).toBe(matchesSelector({ matchExpressions }, labels));
        expect(formatSelector({ matchExpressions: matchExpressions.toReversed() })).toBe(text);
        expect(formatSelector(text)).toBe(text);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
