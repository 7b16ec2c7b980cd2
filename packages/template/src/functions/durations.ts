import { fixed } from "../function.ts";
import { GoObject } from "../values.ts";
import type { Family } from "./family.ts";

const second = 1_000_000_000n;
const [minute, hour, day] = [60n * second, 3600n * second, 86_400n * second];
const units: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  "\xc2\xb5s": 1000n,
  "\xce\xbcs": 1000n,
  ms: 1_000_000n,
  s: second,
  m: minute,
  h: hour,
};
const roundUnits = [
  ["y", 365n * day],
  ["mo", 30n * day],
  ["d", day],
  ["h", hour],
  ["m", minute],
  ["s", second],
] as const;

/** Nanoseconds from text such as `-1h30.5m`. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[-+]/, "");
  if (unsigned === "0") return 0n;
  let [total, length] = [0n, 0];
  for (const [term, whole = "", fraction = "", unit = ""] of unsigned.matchAll(
    /(?=\.?\d)(\d{0,30})(?:\.(\d{0,30}))?(ns|(?:u|\xc2\xb5|\xce\xbc|m)?s|m|h)/gy,
  )) {
    total += (BigInt(whole + fraction) * (units[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
    length += term.length;
  }
  if (length === 0 || length < unsigned.length || total >= 2n ** 63n) return undefined;
  return text.startsWith("-") ? -total : total;
}

export function durationFunctions(): Family {
  return {
    duration: fixed(["any"], ([value]) => {
      const isWhole =
        typeof value === "bigint" || (typeof value === "string" && /^[-+]?\d{1,19}$/.test(value));
      const seconds = isWhole ? BigInt(value) : 0n;
      const size = seconds < 0n ? -seconds : seconds;
      const hours = size >= 3600n ? `${size / 3600n}h` : "";
      const minutes = size >= 60n ? `${(size / 60n) % 60n}m` : "";
      return `${seconds < 0n ? "-" : ""}${hours}${minutes}${size % 60n}s`;
    }),
    durationRound: fixed(["any"], ([value]) => {
      if (value instanceof GoObject) throw new Error("the age of a time depends on the clock");
      const parsed = typeof value === "string" ? parseDuration(value) : value;
      const signed = typeof parsed === "bigint" ? parsed : 0n;
      const size = signed < 0n ? -signed : signed;
      const [name, unit] = roundUnits.find(([, length]) => size > length) ?? [];
      return unit === undefined ? "0s" : `${size / unit}${name}`;
    }),
  };
}
