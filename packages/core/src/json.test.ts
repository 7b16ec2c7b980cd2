import * as fc from "fast-check";
import { expect, test } from "vitest";
import { cloneJson, deepFreeze, getField, jsonEqual, parseJson, stringifyJson } from "./json.ts";

const seed = 1;

test("every int64 keeps its digits", async () => {
  await fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }), (n) => {
      for (const text of [`${n}`, `[${n}]`, `[0,${n}]`, `{"a":${n},"b":"${n}"}`]) {
        expect(stringifyJson(parseJson(text))).toBe(text);
      }
    }),
    { seed },
  );
});

test("only integers beyond 2^53 become bigints", () => {
  expect(parseJson("[\n 9007199254740991, 9007199254740993, 1234567890123456.5, 1e30]")).toEqual([
    9007199254740991,
    9007199254740993n,
    1234567890123456.5,
    1e30,
  ]);
});

test("a value equals its copy and what comes back from the wire", async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(jsonEqual(value, cloneJson(value))).toBe(true);
      expect(jsonEqual(value, parseJson(stringifyJson(value)))).toBe(true);
    }),
    { seed, examples: [[1e18], [2 ** 60]] },
  );
});

test.each([
  [{ a: 1, b: 2 }, { b: 2, a: 1 }, true],
  [{ a: undefined }, {}, true],
  [{ a: null }, {}, false],
  [[1, 2], [2, 1], false],
  [[], {}, false],
  [1n, "1", false],
  [1e18, 10n ** 18n, true],
  [2 ** 53, 2n ** 53n + 1n, false],
])("jsonEqual(%o, %o) is %s both ways", (a, b, equal) => {
  expect([jsonEqual(a, b), jsonEqual(b, a)]).toEqual([equal, equal]);
});

test("__proto__ is a field like any other", () => {
  const text = '{"__proto__":{"a":9007199254740993}}';
  const copy = cloneJson(parseJson(text));
  expect(stringifyJson(copy)).toBe(text);
  expect(Object.getPrototypeOf(copy)).toBe(Object.prototype);
  expect(jsonEqual(parseJson('{"__proto__":{}}'), {})).toBe(false);
  expect(getField({}, "constructor")).toBeUndefined();
});

test("a copy is what JSON would carry", () => {
  const value = { gone: undefined, at: new Date(0), list: [undefined, 0] };
  expect(cloneJson(value)).toStrictEqual(JSON.parse(JSON.stringify(value)));
});

test("freezing is deep, and a copy is mutable again", () => {
  const frozen = deepFreeze({ a: { list: [1] } });
  expect(() => frozen.a.list.push(2)).toThrow(TypeError);
  expect(cloneJson(frozen).a.list.push(2)).toBe(2);
});
