import { expect, test, vi } from "vitest";
import { chain } from "./reconciler.ts";
import { requeueAfter, waiting } from "./result.ts";

test("handlers run one after another with the same arguments", async () => {
  const calls: unknown[][] = [];
  const step =
    (name: string, delay: number) =>
    async (...given: unknown[]) => {
      for (let i = 0; i < delay; i++) await Promise.resolve();
      calls.push([name, ...given]);
    };
  expect(await chain(step("a", 9), chain(), chain(step("b", 0)))(1, 2, 3)).toBeUndefined();
  expect(calls).toEqual([
    ["a", 1, 2, 3],
    ["b", 1, 2, 3],
  ]);
});

test.each([requeueAfter(0), waiting("Later", "")])(
  "a $type result stops the outer chain too",
  async (result) => {
    const later = vi.fn();
    expect(
      await chain(
        chain(() => result),
        later,
      )(1, 2, 3),
    ).toBe(result);
    expect(later).not.toHaveBeenCalled();
  },
);

const error = new Error("failed");
test.each([
  ["returned", () => error],
  ["thrown", () => Promise.reject(error)],
])("a %s error stops it", async (_how, fail) => {
  const later = vi.fn();
  await expect(chain(fail, later)(1, 2, 3)).rejects.toBe(error);
  expect(later).not.toHaveBeenCalled();
});
