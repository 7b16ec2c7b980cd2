import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseTakingManagedFields } from "./managed-fields.ts";

const tricky = fc.oneof(
  fc.string(),
  fc.constantFrom(',"managedFields":[]', '"]', "\\", '\\"]', "managedFields"),
);
const entries = fc.array(fc.record({ manager: tricky, fieldsV1: fc.dictionary(tricky, fc.constant({})) }));
const spec = fc.oneof(
  fc.dictionary(tricky, tricky),
  fc.record({ a: tricky, managedFields: fc.oneof(entries, fc.constantFrom(0, [[1], 2])) }),
  fc.record({ metadata: fc.record({ uid: tricky, managedFields: entries }) }),
);
const metadata = fc.record(
  { uid: fc.uuid(), managedFields: entries, name: tricky },
  { requiredKeys: ["uid"] },
);
const object = fc.record({ spec, metadata });
const answer = fc.oneof(
  object,
  fc.record({ type: fc.constant("ADDED"), object }),
  fc.record({ metadata: fc.constant({}), items: fc.array(object, { maxLength: 4 }) }),
);

test("what is taken and what is returned add up to the answer, whatever else it holds", async () => {
  let taken = 0;
  const property = fc.property(answer, (value) => {
    const text = JSON.stringify(value);
    const parsed = parseTakingManagedFields(text, (owner, json) => {
      expect(owner).not.toHaveProperty("managedFields");
      owner.managedFields = JSON.parse(json);
      taken++;
    });
    expect(parsed).toEqual(JSON.parse(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(taken).toBeGreaterThan(100);
});

test("a broken answer is an error, and nothing of it is taken", () => {
  const taken: string[] = [];
  const text = '{"metadata":{"uid":"a","managedFields":[]},"spec":';
  expect(() => parseTakingManagedFields(text, (_, json) => taken.push(json))).toThrow(SyntaxError);
  expect(taken).toEqual([]);
});

test("a field set of megabytes is no error", () => {
  const fieldsV1 = Object.fromEntries(Array.from({ length: 200_000 }, (_, index) => [`f:"${index}"`, {}]));
  const text = JSON.stringify({ metadata: { uid: "a", managedFields: [{ fieldsV1 }] } });
  const parsed = parseTakingManagedFields(text, (owner, json) => (owner.managedFields = JSON.parse(json)));
  expect(JSON.stringify(parsed)).toBe(text);
});
