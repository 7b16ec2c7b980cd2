/** An exact Kubernetes quantity. `format` is the family of suffixes: `Mi`, `M` or `e6`. */
export interface Quantity {
  /** Billionths of a unit, the finest step that Kubernetes keeps. */
  readonly nanos: bigint;
  readonly format: "BinarySI" | "DecimalSI" | "DecimalExponent";
}

/** Never quotes the value, which may come from any field of anyone's object. */
export class InvalidQuantityError extends Error {
  override readonly name = "InvalidQuantityError";

  constructor(problem: string) {
    super(`Invalid quantity: ${problem}`);
  }
}

const UNIT = 1_000_000_000n;
const MILLI = 1_000_000n;
const MAX_BINARY_NANOS = (2n ** 63n - 1n) * UNIT;
const MAX_LENGTH = 1000;
const MAX_EXPONENT = 1000;
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const SYNTAX = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?\d+)|([numkMGTPE]?))$/;

/**
 * Reads a quantity as the API server does: what is finer than `1n` rounds away from zero, and a
 * value with a binary suffix stops at 2^63 - 1. Throws `InvalidQuantityError`.
 */
export function parseQuantity(value: string | number | bigint): Quantity {
  const text = String(value);
  if (text.length > MAX_LENGTH) throw new InvalidQuantityError(`use at most ${MAX_LENGTH} characters`);
  const match = SYNTAX.exec(text.trim());
  if (!match)
    throw new InvalidQuantityError("write a number and an optional suffix, as in 100m, 1.5Gi or 1e3");
  const [, sign, whole = "", fraction = "", binary, exponent, decimal = ""] = match;
  const power = exponent ? Number(exponent) : DECIMAL_SUFFIXES.indexOf(decimal) * 3 - 9;
  if (Math.abs(power) > MAX_EXPONENT) {
    throw new InvalidQuantityError(`use an exponent from -${MAX_EXPONENT} to ${MAX_EXPONENT}`);
  }
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ""));
  const shift = BigInt(power + 9 - fraction.length);
  let nanos = shift < 0n ? divideAwayFromZero(digits, 10n ** -shift) : digits * 10n ** shift;
  if (binary && nanos > MAX_BINARY_NANOS) nanos = MAX_BINARY_NANOS;
  const isBinary = binary && (nanos === 0n || nanos >= UNIT);
  return {
    nanos: sign === "-" ? -nanos : nanos,
    format: isBinary ? "BinarySI" : exponent ? "DecimalExponent" : "DecimalSI",
  };
}

/**
 * The canonical spelling: a whole number with the largest suffix of the format. Where the format
 * cannot hold the value, another one is used, so the text always reads back as the same value.
 */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return "0";
  const size = nanos < 0n ? -nanos : nanos;
  if (format === "BinarySI" && size % UNIT === 0n && size >= 1024n * UNIT && size <= MAX_BINARY_NANOS) {
    const { rest, times } = factorOut(nanos / UNIT, 1024n);
    return `${rest}${BINARY_SUFFIXES[times]}`;
  }
  const { rest, times } = factorOut(nanos, 1000n);
  const exponent = times === 3 ? "" : `e${times * 3 - 9}`;
  return `${rest}${format === "DecimalExponent" ? exponent : (DECIMAL_SUFFIXES[times] ?? exponent)}`;
}

/** Orders by value, whatever the formats; fits `Array.prototype.sort`. */
export function compareQuantities(a: Quantity, b: Quantity): -1 | 0 | 1 {
  return a.nanos < b.nanos ? -1 : a.nanos > b.nanos ? 1 : 0;
}

/** The sum has the format of `a`, or of `b` if `a` is zero. */
export function addQuantities(a: Quantity, b: Quantity): Quantity {
  return { nanos: a.nanos + b.nanos, format: a.nanos === 0n ? b.format : a.format };
}

/** The difference has the format of `a`, or of `b` if `a` is zero. */
export function subtractQuantities(a: Quantity, b: Quantity): Quantity {
  return addQuantities(a, { nanos: -b.nanos, format: b.format });
}

/** Multiplies by a ratio of whole numbers. What is finer than `1n` is cut off, toward zero. */
export function scaleQuantity(
  { nanos, format }: Quantity,
  numerator: bigint | number,
  denominator: bigint | number,
): Quantity {
  return { nanos: (nanos * BigInt(numerator)) / BigInt(denominator), format };
}

/** Bytes or cores, rounded away from zero as Kubernetes does. */
export function wholeUnits({ nanos }: Quantity): bigint {
  return divideAwayFromZero(nanos, UNIT);
}

/** Thousandths, such as millicores, rounded away from zero as Kubernetes does. */
export function milliUnits({ nanos }: Quantity): bigint {
  return divideAwayFromZero(nanos, MILLI);
}

export function quantityOf(units: bigint, format: Quantity["format"]): Quantity {
  return { nanos: units * UNIT, format };
}

export function milliQuantityOf(millis: bigint, format: Quantity["format"]): Quantity {
  return { nanos: millis * MILLI, format };
}

function divideAwayFromZero(value: bigint, divisor: bigint): bigint {
  return (value < 0n ? value - divisor + 1n : value + divisor - 1n) / divisor;
}

/** Assumes that `value` is not zero. */
function factorOut(value: bigint, factor: bigint): { rest: bigint; times: number } {
  let rest = value;
  let times = 0;
  for (; rest % factor === 0n; times++) rest /= factor;
  return { rest, times };
}
