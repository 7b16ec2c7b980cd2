import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toMilliseconds } from "./duration.ts";
import { ConfigurationError } from "./errors.ts";

test.each([
  [7, 7],
  ["0", 0],
  ["1.5h", 5_400_000],
  [".5s", 500],
  ["2000\u00b5s", 2],
  ["2000\u03bcs", 2],
])("%j is %d ms", (duration, milliseconds) => {
  expect(toMilliseconds(duration)).toBe(milliseconds);
});

test.each(["", "5", "1d", "-1s", "1s ", "x1s", "1h30", -1, Number.NaN, Infinity])(
  "refuses %o",
  (duration) => {
    expect(() => toMilliseconds(duration)).toThrow(ConfigurationError);
  },
);

test("terms add up", async () => {
  await fc.assert(
    fc.property(fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(999), (h, m, s, ms) => {
      expect(toMilliseconds(`${h}h${m}m${s}s${ms}ms`)).toBe(((h * 60 + m) * 60 + s) * 1000 + ms);
    }),
    { seed: 1 },
  );
});
