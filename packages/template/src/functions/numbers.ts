import { type Budget, fixed, ITEM_BYTES, type TemplateFunction, variadic } from "../function.ts";
import { typed } from "../values.ts";
import { maxInt64, minInt64, toFloat, toInteger, stringOf } from "./coerce.ts";
import type { Family } from "./family.ts";

type Fraction = readonly [numerator: bigint, denominator: bigint];

function integerFold(combine: (a: bigint, b: bigint) => bigint): TemplateFunction {
  return variadic(["any"], "any", (values) =>
    values.map(toInteger).reduce((a, b) => BigInt.asIntN(64, combine(a, b))),
  );
}

function integerPair(combine: (a: bigint, b: bigint) => bigint): TemplateFunction {
  return fixed(["any", "any"], ([a, b]) => BigInt.asIntN(64, combine(toInteger(a), toInteger(b))));
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw new Error("divide by zero");
  return value;
}

/** Sprig's float arithmetic is decimal: `addf 0.1 0.2` is 0.3. The denominator is a power of ten. */
function decimal(value: number): Fraction {
  if (!Number.isFinite(value)) throw new Error("the number is not finite");
  const [mantissa = "", power = ""] = value.toExponential().split("e");
  const scale = (mantissa.split(".")[1]?.length ?? 0) - Number(power);
  const digits = BigInt(mantissa.replace(".", ""));
  return scale < 0 ? [digits * 10n ** BigInt(-scale), 1n] : [digits, 10n ** BigInt(scale)];
}

function foldDecimals(
  budget: Budget,
  values: number[],
  combine: (a: Fraction, b: Fraction) => Fraction,
): number {
  // Exact results grow with every operand.
  budget.step(values.length ** 2);
  const [numerator, denominator] = values.map(decimal).reduce(combine);
  return Number(`${numerator}e-${String(denominator).length - 1}`);
}

function addDecimals([a, b]: Fraction, [c, d]: Fraction): Fraction {
  return [a * d + c * b, b * d];
}

/** To 16 places, with halves rounded away from zero. */
function divideDecimals([a, b]: Fraction, [c, d]: Fraction): Fraction {
  const doubled = (2n * a * d * 10n ** 16n) / divisor(b * c);
  return [(doubled + (doubled < 0n ? -1n : 1n)) / 2n, 10n ** 16n];
}

function decimalFold(combine: (a: Fraction, b: Fraction) => Fraction): TemplateFunction {
  return variadic(["any"], "any", (values, budget) => foldDecimals(budget, values.map(toFloat), combine));
}

function progression(budget: Budget, start: bigint, stop: bigint, step: bigint): bigint[] {
  const count = step === 0n ? 0n : (stop - start + step - (step > 0n ? 1n : -1n)) / step;
  if (count > 0n) budget.allocate(count * BigInt(2 * ITEM_BYTES));
  return typed(
    Array.from({ length: Number(count) }, (_, index) => start + BigInt(index) * step),
    "[]int",
  );
}

function seq(budget: Budget, args: bigint[]): string {
  const end = args.at(-1);
  if (end === undefined || args.length > 3) return "";
  const start = args.length > 1 ? (args[0] ?? 1n) : 1n;
  const direction = end < start ? -1n : 1n;
  const step = args.length === 3 ? (args[1] ?? direction) : direction;
  return progression(budget, start, end + direction, step).join(" ");
}

export function numberFunctions(): Family {
  const max = integerFold((a, b) => (a > b ? a : b));
  const int = fixed(["any"], ([value]) => toInteger(value));
  return {
    int,
    int64: int,
    float64: fixed(["any"], ([value]) => toFloat(value)),
    atoi: fixed(["string"], ([text]) => {
      if (!/^[-+]?\d+$/.test(text)) return 0n;
      const value = Math.abs(Number(text)) < 1e19 ? BigInt(text) : undefined;
      if (value !== undefined && value === BigInt.asIntN(64, value)) return value;
      return text.startsWith("-") ? minInt64 : maxInt64;
    }),
    toDecimal: fixed(["any"], ([value], budget) => {
      const match = /^([-+]?)([0-7]+)$/.exec(stringOf(value, budget));
      return match ? toInteger(`${match[1]}0o${match[2]}`) : 0n;
    }),
    add1: fixed(["any"], ([value]) => BigInt.asIntN(64, toInteger(value) + 1n)),
    add: variadic([], "any", (values) =>
      BigInt.asIntN(
        64,
        values.map(toInteger).reduce((a, b) => a + b, 0n),
      ),
    ),
    sub: integerPair((a, b) => a - b),
    div: integerPair((a, b) => a / divisor(b)),
    mod: integerPair((a, b) => a % divisor(b)),
    mul: integerFold((a, b) => a * b),
    max,
    biggest: max,
    min: integerFold((a, b) => (a < b ? a : b)),
    add1f: fixed(["any"], ([value], budget) => foldDecimals(budget, [toFloat(value), 1], addDecimals)),
    addf: variadic([], "any", (values, budget) =>
      foldDecimals(budget, [0, ...values.map(toFloat)], addDecimals),
    ),
    subf: decimalFold((a, [c, d]) => addDecimals(a, [-c, d])),
    mulf: decimalFold(([a, b], [c, d]) => [a * c, b * d]),
    divf: decimalFold(divideDecimals),
    maxf: variadic(["any"], "any", (values) => values.map(toFloat).reduce((a, b) => Math.max(a, b))),
    minf: variadic(["any"], "any", (values) => values.map(toFloat).reduce((a, b) => Math.min(a, b))),
    ceil: fixed(["any"], ([value]) => Math.ceil(toFloat(value))),
    floor: fixed(["any"], ([value]) => Math.floor(toFloat(value))),
    round: variadic(["any", "int"], "float", ([value, places, threshold]) => {
      const scale = Number(`1e${places}`);
      const scaled = scale * toFloat(value);
      return (scaled % 1 >= (threshold ?? 0.5) ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
    }),
    until: fixed(["int"], ([count], budget) => progression(budget, 0n, count, count < 0n ? -1n : 1n)),
    untilStep: fixed(["int", "int", "int"], ([start, stop, step], budget) =>
      progression(budget, start, stop, step),
    ),
    seq: variadic([], "int", (args, budget) => seq(budget, args)),
  };
}
