import { fixed, type TemplateFunction } from "../function.ts";
import { GoObject, type Value } from "../values.ts";
import type { Family } from "./family.ts";

const suffixes = String.raw`(?:-([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?(?:\+([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?`;
const versionPattern = new RegExp(String.raw`^v?(\d{1,20})(?:\.(\d{1,20}))?(?:\.(\d{1,20}))?${suffixes}$`);
const part = String.raw`(\d{1,20}|[xX*])`;
const termPattern = new RegExp(
  String.raw`\s*(!=|>=|=>|<=|=<|~>|[=><~^]?)\s*v?${part}(?:\.${part})?(?:\.${part})?${suffixes}(?:\s*,|\s|\s*$)`,
  "gy",
);
const maxLength = 1024;

type Numbers = readonly [major: bigint, minor: bigint, patch: bigint];

function order<Item extends bigint | string | number>(a: Item, b: Item): number {
  return Number(a > b) - Number(a < b);
}

function comparePrereleases(a: string, b: string): number {
  if (a === "" || b === "") return order(Number(a === ""), Number(b === ""));
  const [ours, theirs] = [a.split("."), b.split(".")];
  for (const [index, one] of ours.entries()) {
    const other = theirs[index];
    if (other === undefined) return 1;
    if (one === other) continue;
    const [isNumber, otherIsNumber] = [/^\d+$/.test(one), /^\d+$/.test(other)];
    if (isNumber && otherIsNumber) return order(BigInt(one), BigInt(other));
    return order(Number(otherIsNumber), Number(isNumber)) || order(one, other);
  }
  return order(ours.length, theirs.length);
}

class Version extends GoObject {
  readonly typeName = "*semver.Version";
  readonly numbers: Numbers;
  readonly prerelease: string;
  readonly #metadata: string;
  readonly #original: string | undefined;

  constructor(numbers: Numbers, prerelease: string = "", metadata: string = "", original?: string) {
    super();
    this.numbers = numbers;
    this.prerelease = prerelease;
    this.#metadata = metadata;
    this.#original = original;
  }

  toString(): string {
    return (
      this.numbers.join(".") +
      (this.prerelease && `-${this.prerelease}`) +
      (this.#metadata && `+${this.#metadata}`)
    );
  }

  compare(other: Version): number {
    const [a, b] = [this.numbers, other.numbers];
    return (
      order(a[0], b[0]) ||
      order(a[1], b[1]) ||
      order(a[2], b[2]) ||
      comparePrereleases(this.prerelease, other.prerelease)
    );
  }

  member(name: string): Value | TemplateFunction | undefined {
    const [major, minor, patch] = this.numbers;
    const comparing = (result: (sign: number) => Value): TemplateFunction =>
      fixed(["any"], ([other]) => {
        if (!(other instanceof Version)) throw new Error("expected a version");
        return result(this.compare(other));
      });
    switch (name) {
      case "Major":
        return major;
      case "Minor":
        return minor;
      case "Patch":
        return patch;
      case "Prerelease":
        return this.prerelease;
      case "Metadata":
        return this.#metadata;
      case "Original":
        return this.#original ?? this.toString();
      case "String":
        return this.toString();
      case "IncMajor":
        return new Version([major + 1n, 0n, 0n]);
      case "IncMinor":
        return new Version([major, minor + 1n, 0n]);
      case "IncPatch":
        return new Version([major, minor, this.prerelease ? patch : patch + 1n]);
      case "Compare":
        return comparing(BigInt);
      case "LessThan":
        return comparing((sign) => sign < 0);
      case "GreaterThan":
        return comparing((sign) => sign > 0);
      case "Equal":
        return comparing((sign) => sign === 0);
      default:
        return undefined;
    }
  }
}

function numbersOf([major = "0", minor = "0", patch = "0"]: (string | undefined)[]): Numbers {
  return [BigInt(major), BigInt(minor), BigInt(patch)];
}

function parseVersion(text: string): Version {
  const match = text.length <= maxLength && versionPattern.exec(text);
  if (!match || /(^|\.)0\d+(\.|$)/.test(match[4] ?? "")) throw new Error("invalid semantic version");
  return new Version(numbersOf(match.slice(1, 4)), match[4], match[5], text);
}

function satisfies(version: Version, term: RegExpExecArray): boolean {
  const parts: (string | undefined)[] = term.slice(2, 5);
  /** How many numbers come before a wildcard or the end. */
  const given = [...parts, "*"].findIndex((one) => !/^\d/.test(one ?? "*"));
  const bound = new Version(numbersOf(parts.slice(0, given)), term[5]);
  const [major, minor, patch] = bound.numbers;
  const sign = version.compare(bound);
  const shares = (count: number): boolean =>
    bound.numbers.slice(0, count).every((one, index) => one === version.numbers[index]);
  switch (term[1]) {
    case "!=":
      return given === 3 ? sign !== 0 : !shares(Math.max(given, 1));
    case ">":
      return sign > 0 && (given === 3 || given === 0 || !shares(given));
    case "<":
      return sign < 0;
    case ">=":
    case "=>":
      return sign >= 0;
    case "<=":
    case "=<":
      return sign <= 0 || (given < 3 && shares(Math.max(given, 1)));
    case "~":
    case "~>":
      return sign >= 0 && ((given === 3 && major + minor + patch === 0n) || shares(Math.min(given, 2)));
    case "^":
      if (major > 0n || given === 1) return sign >= 0 && shares(1);
      return sign >= 0 && shares(minor > 0n || given === 2 ? 2 : 3);
    default:
      return given === 3 ? sign === 0 : sign >= 0 && shares(given);
  }
}

function matchesConstraint(constraint: string, version: Version): boolean {
  if (constraint.length > maxLength) throw new Error(`a constraint is at most ${maxLength} bytes`);
  const alternatives = constraint
    .replaceAll(/\s+/g, " ")
    .split("||")
    .map((alternative) => {
      const text = alternative.trim().replaceAll(/(?<![^ ,])([^ ,]+) - ([^ ,]+)/g, ">=$1, <=$2");
      const terms = [...text.matchAll(termPattern)];
      if (text === "" || terms.map(([term]) => term).join("") !== text)
        throw new Error("improper constraint");
      return terms;
    });
  // A prerelease matches only an alternative that names one.
  return alternatives
    .filter((terms) => version.prerelease === "" || terms.some((term) => term[5] !== undefined))
    .some((terms) => terms.every((term) => satisfies(version, term)));
}

export function semverFunctions(): Family {
  return {
    semver: fixed(["string"], ([text]) => parseVersion(text)),
    semverCompare: fixed(["string", "string"], ([constraint, text]) =>
      matchesConstraint(constraint, parseVersion(text)),
    ),
  };
}
