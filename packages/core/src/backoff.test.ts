import * as fc from "fast-check";
import { expect, test } from "vitest";
import { exponentialBackoff } from "./backoff.ts";
import { ConfigurationError } from "./errors.ts";

test("doubles from 5 ms to 1000 s, however many failures", () => {
  expect([1, 2, 3, 19, 5000].map(exponentialBackoff())).toEqual([5, 10, 20, 1e6, 1e6]);
});

test("never shrinks, and stays within its bounds", async () => {
  const positive = fc.integer({ min: 1, max: 2000 });
  await fc.assert(
    fc.property(positive, fc.nat(), positive, (initial, room, failures) => {
      const delay = exponentialBackoff({ initial, max: initial + room });
      expect(delay(1)).toBe(initial);
      expect(delay(failures + 1)).toBeGreaterThanOrEqual(delay(failures));
      expect(delay(failures)).toBeLessThanOrEqual(initial + room);
    }),
    { seed: 1 },
  );
});

test("jitter adds a share of the delay", () => {
  expect(exponentialBackoff({ initial: "1s", jitter: 0.5 }, () => 0.5)(2)).toBe(2500);
});

test.each([{ initial: 0 }, { initial: 2, max: 1 }, { jitter: -2 }, { jitter: Number.NaN }])(
  "refuses %o",
  (options) => {
    expect(() => exponentialBackoff(options)).toThrow(ConfigurationError);
  },
);
