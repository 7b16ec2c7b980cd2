import { deepFreeze } from "@keelson/core/internal";
import { expect, test } from "vitest";
import { fieldChanges } from "./index.ts";

test("each change names its own item, though others came and went before it", () => {
  const [a, b, c, d] = ["a", "b", "c", "d"].map((name) => ({ name, value: name }));
  const [before, after] = deepFreeze([
    { metadata: { resourceVersion: "1" }, env: [a, b, c] },
    { metadata: { resourceVersion: "2" }, env: [b, d, { ...c, value: "new" }] },
  ] as const);
  expect(fieldChanges(before, after)).toEqual([
    { path: ["env", { index: 0, name: "a" }], before: a },
    { path: ["env", { index: 1, name: "d" }], after: d },
    { path: ["env", { index: 2, name: "c" }, "value"], before: "c", after: "new" },
  ]);
});
