import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { ConfigurationError } from "./errors.ts";
import { requeueAfter, resultOf, waiting } from "./result.ts";

test("a delay is drawn from its range", async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.nat(), (min, room) => {
      const { delay } = requeueAfter({ min, max: min + room });
      expect(delay).toBeGreaterThanOrEqual(min);
      expect(delay).toBeLessThanOrEqual(min + room);
    }),
    { seed: 1 },
  );
});

test("min = max is that delay, and min > max is refused", () => {
  expect(requeueAfter({ min: "1s", max: 1000 }).delay).toBe(1000);
  expect(() => requeueAfter({ min: "2s", max: "1s" })).toThrow(ConfigurationError);
});

test("waiting rechecks only when asked to", () => {
  expect(waiting("A", "b")).toMatchObject({ type: "waiting", reason: "A", message: "b", delay: undefined });
  expect(waiting("A", "b", { recheckAfter: "1m" }).delay).toBe(60_000);
});

test("a result from another copy of the package counts, and a lookalike does not", async () => {
  vi.resetModules();
  const result = (await import("./result.ts")).requeueAfter(1);
  expect(resultOf(result)).toBe(result);
  expect(resultOf({ type: "requeue", delay: 1 })).toBeUndefined();
});
