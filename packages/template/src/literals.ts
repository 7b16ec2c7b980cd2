import { Complex } from "./complex.ts";
import { syntaxFault } from "./errors.ts";
import type { Token } from "./lexer.ts";
import { unquote } from "./quote.ts";
import type { Constant } from "./syntax.ts";
import { fromText } from "./values.ts";

export function parseString({ text, offset }: Token): string {
  if (text.startsWith("`")) return fromText(text.slice(1, -1).replaceAll("\r", ""));
  if (!text.includes("\\")) return fromText(text.slice(1, -1));
  const units = unquote(text);
  if (!units) throw syntaxFault(offset, "bad escape in quoted string");
  return units.map((unit) => unit.bytes).join("");
}

export function parseCharacter({ text, offset }: Token): Constant {
  const [unit, ...more] = unquote(text) ?? [];
  if (!unit || more.length > 0) throw syntaxFault(offset, "malformed character constant");
  const int = BigInt(unit.code);
  return { type: "constant", offset, value: int, int, float: unit.code };
}

const MAX_NUMBER_LENGTH = 1000;

export function parseNumber({ text, offset }: Token): Constant {
  const constant = text.length <= MAX_NUMBER_LENGTH ? readNumber(text) : undefined;
  if (!constant) throw syntaxFault(offset, `illegal number ${text}`);
  return { type: "constant", offset, ...constant };
}

type Numeric = Pick<Constant, "value" | "int" | "float">;

function readNumber(written: string): Numeric | undefined {
  const separator = /^[+-]?0x/i.test(written) ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=[\dob])_(?=\d)/gi;
  const text = written.replace(separator, "");
  if (text.endsWith("i")) return readComplex(text.slice(0, -1));
  const integer = /^([+-]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i.exec(text);
  if (integer) {
    const magnitude = BigInt((integer[2] ?? "").replace(/^0(?=\d)/, "0o"));
    const int = integer[1] === "-" ? -magnitude : magnitude;
    const float = Number(int);
    // Go takes the digit E in a signed hexadecimal integer for an exponent.
    if (fitsInt(int)) return { value: integer[1] && /e/i.test(text) ? float : int, int, float };
    return integer[1] === "" && int < 2n ** 64n ? { value: undefined, float } : undefined;
  }
  const float = /[.ep]/i.test(text) ? readFloat(text) : undefined;
  return float === undefined ? undefined : { value: float, ...conversions(float) };
}

function fitsInt(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

function conversions(float: number): Pick<Constant, "int" | "float"> {
  return Number.isInteger(float) && fitsInt(BigInt(float)) ? { float, int: BigInt(float) } : { float };
}

function readFloat(text: string): number | undefined {
  const hexadecimal = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i.exec(text);
  let value = /^[+-]?[\d.]+(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : NaN;
  if (hexadecimal) {
    const [, sign, whole = "", fraction = "", exponent] = hexadecimal;
    const scale = Number(exponent) - 4 * fraction.length;
    // In two factors, so that the scale alone cannot underflow or overflow.
    const half = Math.trunc(scale / 2);
    value = Number(`0x${whole}${fraction}`) * 2 ** half * 2 ** (scale - half);
    if (sign === "-") value = -value;
  }
  return Number.isFinite(value) ? value : undefined;
}

function readComplex(text: string): Numeric | undefined {
  const split = text.search(/(?<=[^eEpP])[+-]/);
  const real = split < 0 ? 0 : readFloat(text.slice(0, split));
  const imaginary = readFloat(text.slice(Math.max(split, 0)));
  if (real === undefined || imaginary === undefined) return undefined;
  return { value: new Complex(real, imaginary), ...(imaginary === 0 ? conversions(real) : {}) };
}
