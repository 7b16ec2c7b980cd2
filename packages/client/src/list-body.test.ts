import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ListBody } from "./list-body.ts";

function read(
  text: string,
  chunkSize: number,
  largestWhole: number,
  parse: (text: string) => unknown = JSON.parse,
) {
  const body = new ListBody(parse, largestWhole);
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkSize) body.push(bytes.subarray(at, at + chunkSize));
  return body.finish();
}

test("a list reads the same however it is cut up", async () => {
  const text = fc.string({ unit: fc.constantFrom('"', "\\", "{", "}", "[", "]", "é", "😀", "a") });
  const item = fc.record({ text, rest: fc.jsonValue(), nested: fc.array(fc.record({ text })) });
  const list = fc.record({ items: fc.array(item), metadata: fc.record({ continue: text, more: item }) });
  await fc.assert(
    fc.property(
      list,
      fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 41, max: 2000 })),
      fc.nat(200),
      fc.nat(1),
      (value, size, whole, indent) => {
        const json = JSON.stringify(value, undefined, indent);
        expect(read(json, size, whole)).toEqual(JSON.parse(json));
      },
    ),
    { seed: 1 },
  );
});

test("a large list is never parsed whole", () => {
  const items = Array.from({ length: 50 }, () => ({ data: "x".repeat(1000) }));
  const lengths: number[] = [];
  const parse = (text: string): unknown => (lengths.push(text.length), JSON.parse(text));
  expect(read(JSON.stringify({ items }), 300, 5000, parse)).toEqual({ items });
  expect(Math.max(...lengths)).toBeLessThan(1100);
});

test.for(['{"items":[{"a":1},{"a"', '{"items":[{"a":1}', '{"items":[{a}]}', '{"other":[{}],"items":[]}'])(
  "%s is an error, and never a shorter list",
  (text) => expect(() => read(text, 3, 0)).toThrow(/JSON|outside its items/),
);
