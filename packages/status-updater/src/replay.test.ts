import * as fc from "fast-check";
import { expect, test } from "vitest";
import { replay } from "./replay.ts";

const statusWith = (types: string[]) =>
  fc.record({
    fields: fc.dictionary(fc.constantFrom(...types), fc.nat(2), { noNullPrototype: true }),
    conditions: fc.uniqueArray(
      fc.record({ type: fc.constantFrom(...types), status: fc.constantFrom("True", "False") }),
      { selector: ({ type }) => type },
    ),
  });
const ours = statusWith(["A", "B", "constructor"]);
const theirs = statusWith(["X", "Y"]);
type Generated = { fields: Record<string, number>; conditions: { type: string; status: string }[] };
const union = (a: Generated, b: Generated) => ({
  fields: { ...a.fields, ...b.fields },
  conditions: [...a.conditions, ...b.conditions],
});

test("with no other writer, the result is what the caller asked for", async () => {
  await fc.assert(
    fc.property(ours, ours, (before, after) => {
      expect(replay({ before, after }, before)).toEqual(after);
    }),
    { seed: 1 },
  );
});

test("two writers of different fields and conditions both get their way", async () => {
  await fc.assert(
    fc.property(ours, ours, theirs, theirs, (mineBefore, mineAfter, othersBefore, othersAfter) => {
      const change = { before: union(mineBefore, othersBefore), after: union(mineAfter, othersBefore) };
      const result = replay(change, union(mineBefore, othersAfter));
      const expected = union(mineAfter, othersAfter);
      expect(result.fields).toEqual(expected.fields);
      expect(result.conditions).toHaveLength(expected.conditions.length);
      expect(result.conditions).toEqual(expect.arrayContaining(expected.conditions));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a transition that is already stored keeps its time", () => {
  const ready = (lastTransitionTime: string, reason: string) => ({
    conditions: [{ type: "Ready", status: "True", reason, lastTransitionTime }],
  });
  expect(replay({ before: {}, after: ready("later", "Ours") }, ready("earlier", "Theirs"))).toEqual(
    ready("earlier", "Ours"),
  );
});

test("conditions without types are replaced like any other list", () => {
  expect(replay({ before: {}, after: { conditions: ["a"] } }, { conditions: ["b"] })).toEqual({
    conditions: ["a"],
  });
});
