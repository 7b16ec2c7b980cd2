import { parseJson } from "@keelson/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compileJsonPath, JsonPathError, jsonPath, PatchLimitError } from "./index.ts";

test.each(["data.k", "{.data.k}", "", ".a[", ".a[?(@.b=1)]"])("refuses %j when compiling", (expression) => {
  expect(() => compileJsonPath(expression)).toThrow(expect.objectContaining({ reason: "Syntax" }));
});

test.each([".constructor", ".__proto__", ".a.length", ".a[1]", '.a[?(@=="x")]'])(
  "does not find %s",
  (expression) => {
    expect(() => jsonPath({ a: ["y"] }, expression)).toThrow(expect.objectContaining({ reason: "NotFound" }));
  },
);

test("gives matches with their types, in the order of their keys", () => {
  const value = parseJson('{"z":[1],"__proto__":9007199254740993}');
  expect(jsonPath(value, "$.*")).toEqual([9007199254740993n, [1]]);
  expect(jsonPath(value, "$")).toEqual([value]);
});

test("limits the work that unions multiply", () => {
  const nested = parseJson(`${"[".repeat(40)}${"]".repeat(40)}`);
  expect(() => jsonPath(nested, "[0,0]".repeat(30))).toThrow(PatchLimitError);
});

test("any expression matches or throws its own error", async () => {
  const piece = fc.constantFrom(
    ...String.raw`. .. .a [ ] [0] [?( )] @ $ * ' " \ , : -1 == < true`.split(" "),
  );
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      let outcome: unknown;
      try {
        outcome = jsonPath({ a: [{ a: 1 }, null] }, pieces.join("")).length > 0;
      } catch (error) {
        outcome = error instanceof JsonPathError;
      }
      expect(outcome).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
