import { expect, test } from "vitest";
import { formatMicroTime, getCondition, withCondition } from "./conditions.ts";
import { deepFreeze } from "./json.ts";

const ready = { type: "Ready", status: true, reason: "Done" };
const list = deepFreeze(withCondition(withCondition(undefined, ready, 1999), { ...ready, type: "Other" }, 0));

test("a new condition is complete", () => {
  expect(list[0]).toEqual({
    ...ready,
    status: "True",
    message: "",
    lastTransitionTime: "1970-01-01T00:00:01Z",
  });
});

test.each([
  [true, "01"],
  ["True", "01"],
  [false, "09"],
  ["Unknown", "09"],
] as const)("the time moves only with the status (%j), and other conditions stay", (status, second) => {
  expect(withCondition(list, { ...ready, status, reason: "New" }, 9000)).toMatchObject([
    { reason: "New", lastTransitionTime: `1970-01-01T00:00:${second}Z` },
    list[1],
  ]);
});

test("a condition is found by type", () => {
  const object = { metadata: {}, status: { conditions: list } };
  expect(getCondition(object, "Other")).toBe(list[1]);
  expect(getCondition({}, "Ready")).toBeUndefined();
});

test("a MicroTime has six decimals", () => {
  expect(formatMicroTime(1500)).toBe("1970-01-01T00:00:01.500000Z");
});
