import { Complex } from "./complex.ts";
import { formatFloat } from "./float.ts";
import { canBackquote, encodeRune, isPrintable, measureRunes, quote } from "./quote.ts";
import type { GoObject } from "./values.ts";

/** One `%` directive of a format. */
export interface Directive {
  verb: string;
  plus?: boolean;
  minus?: boolean;
  sharp?: boolean;
  space?: boolean;
  zero?: boolean;
  /** `%#v`. */
  goSyntax?: boolean;
  width?: number | undefined;
  precision?: number | undefined;
}

/** Formats anything but a list, a map or nil. Gives nothing if the verb does not suit the value. */
export function formatScalar(
  value: boolean | bigint | number | string | GoObject,
  directive: Directive,
): string | undefined {
  if (typeof value === "bigint") return formatInteger(value, directive);
  if (typeof value === "number") return formatReal(value, directive);
  if (typeof value === "boolean") {
    return "tv".includes(directive.verb) ? pad(String(value), directive) : undefined;
  }
  if (!(value instanceof Complex)) return formatString(value.toString(), directive);
  const real = formatReal(value.real, directive);
  return real && `(${real}${formatReal(value.imaginary, { ...directive, plus: true })}i)`;
}

export function pad(bytes: string, { width, minus, zero }: Directive): string {
  if (!width) return bytes;
  const missing = width - measureRunes(bytes, width).count;
  return minus ? bytes + " ".repeat(missing) : (zero ? "0" : " ").repeat(missing) + bytes;
}

export function truncate(bytes: string, { precision }: Directive): string {
  return precision === undefined ? bytes : bytes.slice(0, measureRunes(bytes, precision).length);
}

function padWithSpaces(bytes: string, directive: Directive): string {
  return pad(bytes, { ...directive, zero: false });
}

function signOf(negative: boolean, { plus, space }: Directive): string {
  if (negative) return "-";
  if (plus) return "+";
  return space ? " " : "";
}

function formatString(bytes: string, directive: Directive): string | undefined {
  const { verb, sharp, space, plus, goSyntax, precision } = directive;
  if (verb === "x" || verb === "X") {
    const digits = Buffer.from(bytes.slice(0, precision), "latin1").toString("hex");
    const prefix = sharp && digits !== "" ? "0x" : "";
    const text = space ? digits.replace(/../g, ` ${prefix}$&`).slice(1) : prefix + digits;
    return pad(verb === "X" ? text.toUpperCase() : text, directive);
  }
  const kept = truncate(bytes, directive);
  if (verb === "q" || goSyntax) {
    return pad(sharp && canBackquote(kept) ? `\`${kept}\`` : quote(kept, '"', plus), directive);
  }
  return verb === "s" || verb === "v" ? pad(kept, directive) : undefined;
}

const BASES: Readonly<Record<string, number>> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, sharp, precision, width = 0 } = directive;
  if (verb === "c") return pad(encodeRune(Number(value)), directive);
  if (verb === "q") return pad(quote(encodeRune(Number(value)), "'", directive.plus), directive);
  if (verb === "U") return formatCodePoint(value, directive);
  const base = BASES[verb];
  if (base === undefined) return undefined;
  if (precision === 0 && value === 0n) return " ".repeat(width);
  const sign = signOf(value < 0n, directive);
  const minimum = precision ?? (directive.zero && !directive.minus ? width - sign.length : 0);
  let text = (value < 0n ? -value : value).toString(base).padStart(minimum, "0");
  if (sharp && base === 2) text = `0b${text}`;
  if (sharp && base === 8 && !text.startsWith("0")) text = `0${text}`;
  if (sharp && base === 16) text = `0x${text}`;
  if (verb === "O") text = `0o${text}`;
  return padWithSpaces(sign + (verb === "X" ? text.toUpperCase() : text), directive);
}

function formatCodePoint(value: bigint, directive: Directive): string {
  const digits = BigInt.asUintN(64, value).toString(16).toUpperCase();
  const code = Number(value);
  const shown = directive.sharp && isPrintable(code) ? ` '${encodeRune(code)}'` : "";
  const minimum = Math.max(directive.precision ?? 0, 4);
  return padWithSpaces(`U+${digits.padStart(minimum, "0")}${shown}`, directive);
}

function formatReal(value: number, directive: Directive): string | undefined {
  if (!"vbeEfFgGxX".includes(directive.verb)) return undefined;
  const verb = directive.verb.replace("v", "g").replace("F", "f");
  const precision = directive.precision ?? ("eEf".includes(verb) ? 6 : undefined);
  const text = formatFloat(value, verb, precision);
  let digits = text.replace(/^[+-]/, "");
  const sign = signOf(text.startsWith("-"), directive) || (value === Infinity ? "+" : "");
  if (!Number.isFinite(value)) return padWithSpaces(sign + digits, directive);
  if (directive.sharp && verb !== "b") digits = keepPoint(digits, verb, precision);
  if (directive.zero && !directive.minus) {
    digits = digits.padStart((directive.width ?? 0) - sign.length, "0");
  }
  return pad(sign + digits, directive);
}

/** The `#` flag: always a decimal point, and trailing zeros stay. */
function keepPoint(text: string, verb: string, precision: number | undefined): string {
  const exponentAt = text.search("xX".includes(verb) ? /p/i : /e/i);
  const body = exponentAt < 0 ? text : text.slice(0, exponentAt);
  const wanted = "gGx".includes(verb) ? (precision ?? 6) : 0;
  const present = body === "0" ? 1 : body.replace(".", "").replace(/^0+/, "").length;
  const zeros = "0".repeat(Math.max(wanted - present, 0));
  return (body.includes(".") ? body : `${body}.`) + zeros + text.slice(body.length);
}
