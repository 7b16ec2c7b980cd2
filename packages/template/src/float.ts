/** The number 0.`digits` × 10^`point`, without trailing zeros. Zero has no digits. */
interface Decimal {
  digits: string;
  point: number;
}

/** Go's `strconv.FormatFloat` for the verbs b, e, f, g and x. No precision means the shortest. */
export function formatFloat(value: number, verb: string = "g", precision?: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+Inf" : "-Inf";
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  const text = formatMagnitude(Math.abs(value), verb.toLowerCase(), precision);
  return sign + (verb === verb.toLowerCase() ? text : text.toUpperCase());
}

function formatMagnitude(value: number, verb: string, precision: number | undefined): string {
  if (verb === "x") return hexadecimal(value, precision);
  if (verb === "b") {
    const { mantissa, exponent } = decompose(value);
    return `${mantissa}p${signed(exponent, 1)}`;
  }
  const decimal = precision === undefined ? shortest(value) : exact(value);
  if (verb === "e") {
    const places = precision ?? Math.max(decimal.digits.length - 1, 0);
    return scientific(round(decimal, places + 1), places);
  }
  if (verb === "f") {
    const places = precision ?? Math.max(decimal.digits.length - decimal.point, 0);
    return positional(round(decimal, decimal.point + places), places);
  }
  const significant = precision === undefined ? undefined : Math.max(precision, 1);
  const rounded = significant === undefined ? decimal : round(decimal, significant);
  const exponent = rounded.point - 1;
  return exponent < -4 || exponent >= (significant ?? 6)
    ? scientific(rounded, rounded.digits.length - 1)
    : positional(rounded, Math.max(rounded.digits.length - rounded.point, 0));
}

function decompose(value: number): { mantissa: bigint; exponent: number } {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, value);
  const bits = view.getBigUint64(0);
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits);
  return {
    mantissa: biased === 0 ? fraction : fraction | (1n << 52n),
    exponent: Math.max(biased, 1) - 1075,
  };
}

function trimmed(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits[end - 1] === "0") end -= 1;
  return { digits: digits.slice(0, end), point: end === 0 ? 0 : point };
}

function shortest(value: number): Decimal {
  const [mantissa = "", exponent] = value.toExponential().split("e");
  return trimmed(mantissa.replace(".", ""), Number(exponent) + 1);
}

// `toFixed` will not do: it rounds ties up where Go rounds to even, and stops at 100 digits.
function exact(value: number): Decimal {
  const { mantissa, exponent } = decompose(value);
  const digits = String(mantissa * (exponent < 0 ? 5n : 2n) ** BigInt(Math.abs(exponent)));
  return trimmed(digits, digits.length + Math.min(exponent, 0));
}

function round(decimal: Decimal, keep: number): Decimal {
  if (keep >= decimal.digits.length) return decimal;
  if (keep < 0) return { digits: "", point: 0 };
  const kept = BigInt(decimal.digits.slice(0, keep));
  const dropped = decimal.digits.slice(keep);
  const up = dropped === "5" ? kept % 2n === 1n : dropped > "5";
  const digits = String(up ? kept + 1n : kept);
  return trimmed(digits, decimal.point + digits.length - keep);
}

function signed(exponent: number, width: number): string {
  return (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(width, "0");
}

function fractionPart(digits: string, places: number): string {
  return places > 0 ? `.${digits.padEnd(places, "0")}` : "";
}

function scientific({ digits, point }: Decimal, places: number): string {
  const exponent = signed(digits === "" ? 0 : point - 1, 2);
  return `${digits[0] ?? "0"}${fractionPart(digits.slice(1), places)}e${exponent}`;
}

function positional({ digits, point }: Decimal, places: number): string {
  if (point <= 0) return `0${fractionPart("0".repeat(-point) + digits, places)}`;
  return digits.slice(0, point).padEnd(point, "0") + fractionPart(digits.slice(point), places);
}

function hexadecimal(value: number, precision: number | undefined): string {
  if (value === 0) return `0x0${fractionPart("", precision ?? 0)}p+00`;
  const parts = decompose(value);
  const shift = 53 - parts.mantissa.toString(2).length;
  let mantissa = parts.mantissa << BigInt(shift);
  let exponent = parts.exponent + 52 - shift;
  if (precision !== undefined && precision < 13) {
    const unit = 1n << BigInt(52 - 4 * precision);
    const odd = (mantissa / unit) % 2n;
    mantissa = ((mantissa + unit / 2n - 1n + odd) / unit) * unit;
    if (mantissa >> 53n === 1n) exponent += 1;
  }
  const digits = mantissa.toString(16).slice(1).replace(/0+$/, "");
  return `0x1${fractionPart(digits, precision ?? digits.length)}p${signed(exponent, 2)}`;
}
