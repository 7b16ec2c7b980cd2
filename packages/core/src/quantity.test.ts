import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  addQuantities,
  compareQuantities,
  formatQuantity,
  InvalidQuantityError,
  milliQuantityOf,
  milliUnits,
  parseQuantity,
  quantityOf,
  scaleQuantity,
  subtractQuantities,
  wholeUnits,
} from "./quantity.ts";

const q = parseQuantity;
const quantities = fc.record({
  nanos: fc
    .tuple(fc.bigInt(-9999n, 9999n), fc.bigInt(0n, 36n), fc.bigInt(0n, 7n))
    .map(([n, tens, kibis]) => n * 10n ** tens * 1024n ** kibis),
  format: fc.constantFrom("BinarySI", "DecimalSI", "DecimalExponent"),
});

test.each<[string | number | bigint, string]>([
  [0.5, "500m"],
  [1e21, "1e21"],
  [1e-7, "100e-9"],
  [-0, "0"],
  [2n ** 63n - 1n, "9223372036854775807"],
  [" 1Gi\r\n", "1Gi"],
  ["1000E", "1e21"],
])("reads %s as %s", (value, text) => {
  expect(formatQuantity(q(value))).toBe(text);
});

test.each([
  "",
  ".",
  "-",
  "Mi",
  "1K",
  "1mi",
  "1 Gi",
  "1GB",
  "1e",
  "1e1.5",
  "0x10",
  "1e1001",
  "1e-99999999999",
  "9".repeat(1001),
  NaN,
  Infinity,
])("refuses bad input (%#)", (value) => {
  expect(() => q(value)).toThrow(InvalidQuantityError);
});

test("arithmetic is exact, and keeps the format", () => {
  expect(formatQuantity(scaleQuantity(q("100m"), 29, 100))).toBe("29m");
  expect(formatQuantity(scaleQuantity(q("200Pi"), 1n, 2n))).toBe("100Pi");
  expect(formatQuantity(scaleQuantity(q("1e9"), 50, 100))).toBe("500e6");
  expect(formatQuantity(scaleQuantity(q("2"), 1, 3))).toBe("666666666n");
  expect(formatQuantity(addQuantities(q(0.1), q(0.2)))).toBe("300m");
  expect(formatQuantity(subtractQuantities(q(0), q("1Gi")))).toBe("-1Gi");
  expect(formatQuantity(quantityOf(1536n << 20n, "BinarySI"))).toBe("1536Mi");
  expect(formatQuantity(milliQuantityOf(1000n, "DecimalSI"))).toBe("1");
  expect(["1n", "1", "1001m", "-1n", "0"].map((text) => wholeUnits(q(text)))).toEqual([1n, 1n, 2n, -1n, 0n]);
  expect(["1u", "1.5", "-1001u"].map((text) => milliUnits(q(text)))).toEqual([1n, 1500n, -2n]);
  expect(["1k", "1Ki", "2k"].map((text) => compareQuantities(q(text), q(1024)))).toEqual([-1, 0, 1]);
});

test("every value reads back from its spelling, and subtraction undoes addition", async () => {
  await fc.assert(
    fc.property(quantities, quantities, (a, b) => {
      expect(q(formatQuantity(a)).nanos).toBe(a.nanos);
      expect(subtractQuantities(addQuantities(a, b), b).nanos).toBe(a.nanos);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
