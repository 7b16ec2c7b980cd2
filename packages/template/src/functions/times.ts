import { fixed, type TemplateFunction } from "../function.ts";
import { GoObject, type Value } from "../values.ts";
import { parseDuration } from "./durations.ts";
import { type Family, lenient } from "./family.ts";

const second = 1_000_000_000n;
const months = "January February March April May June July August September October November December".split(
  " ",
);
const weekdays = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
/** The pieces of Go's reference time, `Mon Jan 2 15:04:05 MST 2006`, or one literal byte. */
const layoutPiece =
  /January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|0[1-6]|15|_2(?!006)|[1-5]|PM|pm|[-Z]07(?::?00)?|[.,](?:0+|9+)(?!\d)|[^]/g;
const isFraction = /^[.,][09]/;
const isOffset = /^[-Z]07/;
const numericFields: ReadonlyMap<string, readonly [field: string, digits: string]> = new Map([
  ["2006", ["year", "{4}"]],
  ["06", ["shortYear", "{2}"]],
  ["01", ["month", "{2}"]],
  ["1", ["month", "{1,2}"]],
  ["02", ["day", "{2}"]],
  ["2", ["day", "{1,2}"]],
  ["_2", ["day", "{1,2}"]],
  ["15", ["hour", "{1,2}"]],
  ["03", ["hour12", "{2}"]],
  ["3", ["hour12", "{1,2}"]],
  ["04", ["minute", "{2}"]],
  ["4", ["minute", "{1,2}"]],
  ["05", ["second", "{2}"]],
  ["5", ["second", "{1,2}"]],
]);

function padded(value: number | bigint, width: number): string {
  return String(value).padStart(width, "0");
}

class Time extends GoObject {
  readonly typeName = "time.Time";
  readonly nanoseconds: bigint;
  readonly #offsetMinutes: number;
  readonly #fraction: bigint;

  constructor(nanoseconds: bigint, offsetMinutes: number) {
    super();
    this.nanoseconds = nanoseconds;
    this.#offsetMinutes = offsetMinutes;
    this.#fraction = ((nanoseconds % second) + second) % second;
  }

  get unix(): bigint {
    return (this.nanoseconds - this.#fraction) / second;
  }

  add(nanoseconds: bigint): Time {
    return new Time(this.nanoseconds + nanoseconds, this.#offsetMinutes);
  }

  toString(): string {
    return this.format("2006-01-02 15:04:05.999999999 -0700 MST");
  }

  format(layout: string): string {
    const date = new Date((Number(this.unix) + this.#offsetMinutes * 60) * 1000);
    const [year, hour] = [date.getUTCFullYear(), date.getUTCHours()];
    const fields: Record<string, number> = {
      year,
      shortYear: year % 100,
      month: date.getUTCMonth() + 1,
      day: date.getUTCDate(),
      hour,
      hour12: hour % 12 || 12,
      minute: date.getUTCMinutes(),
      second: date.getUTCSeconds(),
    };
    return layout.replaceAll(layoutPiece, (piece) => {
      const field = numericFields.get(piece)?.[0];
      if (field) return String(fields[field]).padStart(piece.length, piece === "_2" ? " " : "0");
      if (piece.length === 1) return piece;
      if (isOffset.test(piece)) return this.#offset(piece);
      if (piece === "MST") return this.#offsetMinutes === 0 ? "UTC" : this.#offset("-0700");
      if (piece === "PM") return hour < 12 ? "AM" : "PM";
      if (piece === "pm") return hour < 12 ? "am" : "pm";
      if (isFraction.test(piece)) {
        const digits = piece.charAt(0) + padded(this.#fraction, 9).slice(0, piece.length - 1);
        return piece.endsWith("9") ? digits.replace(/[.,]?0*$/, "") : digits;
      }
      const name = piece.startsWith("Jan") ? months[date.getUTCMonth()] : weekdays[date.getUTCDay()];
      return name?.slice(0, piece.length === 3 ? 3 : undefined) ?? "";
    });
  }

  #offset(piece: string): string {
    const size = Math.abs(this.#offsetMinutes);
    if (size === 0 && piece.startsWith("Z")) return "Z";
    const minutes = piece.slice(3).replace("00", padded(size % 60, 2));
    return (this.#offsetMinutes < 0 ? "-" : "+") + padded(Math.floor(size / 60), 2) + minutes;
  }

  member(name: string): Value | TemplateFunction | undefined {
    switch (name) {
      case "Format":
        return fixed(["string"], ([layout], budget) => {
          budget.step(layout.length);
          return this.format(layout);
        });
      case "Unix":
        return this.unix;
      case "UTC":
        return new Time(this.nanoseconds, 0);
      case "Year":
        return BigInt(this.format("2006"));
      case "Day":
        return BigInt(this.format("2"));
      case "Hour":
        return BigInt(this.format("15"));
      case "Minute":
        return BigInt(this.format("4"));
      case "Second":
        return BigInt(this.format("5"));
      case "Before":
        return fixed(["any"], ([other]) => this.nanoseconds < timeOf(other).nanoseconds);
      case "After":
        return fixed(["any"], ([other]) => this.nanoseconds > timeOf(other).nanoseconds);
      default:
        return undefined;
    }
  }
}

function timeOf(value: Value): Time {
  if (!(value instanceof Time)) throw new Error("expected a time");
  return value;
}

function parseTime(layout: string, text: string): Time {
  const mismatch = new Error("the text is not a time in that layout");
  let rest = text;
  const take = (pattern: string): string => {
    const found = new RegExp(`^(?:${pattern})`, "i").exec(rest)?.[0];
    if (found === undefined) throw mismatch;
    rest = rest.slice(found.length);
    return found;
  };
  const takeName = (names: string[], piece: string): number => {
    const spellings = names.map((name) => name.slice(0, piece.length === 3 ? 3 : undefined).toLowerCase());
    return spellings.indexOf(take(spellings.join("|")).toLowerCase());
  };
  const fields: Record<string, number> = {};
  let [offset, fraction, half] = [0, "", ""];
  const pieces = layout.match(layoutPiece) ?? [];
  for (const [index, piece] of pieces.entries()) {
    const [field, digits] = numericFields.get(piece) ?? [];
    if (field) {
      fields[field] = Number(take(`${piece === "_2" ? " ?" : ""}\\d${digits}`));
      if (field === "second" && !isFraction.test(pieces[index + 1] ?? "")) fraction = take("[.,]\\d+|");
    } else if (piece === " ") take(pieces[index - 1] === " " ? "" : " +");
    else if (piece.length === 1) take(`\\x${Buffer.from(piece, "latin1").toString("hex")}`);
    else if (isFraction.test(piece))
      fraction = take(piece.endsWith("9") ? "[.,]\\d+|" : `[.,]\\d{${piece.length - 1}}`);
    else if (isOffset.test(piece)) {
      const zone = take(
        `${piece.startsWith("Z") ? "Z|" : ""}[-+]${piece.slice(1).replaceAll(/\d/g, "\\d")}`,
      ).replace(":", "");
      offset = (Number(zone.slice(1, 3)) * 60 + Number(zone.slice(3))) * (zone.startsWith("-") ? -1 : 1);
    } else if (piece === "MST") take("[A-Z]{3,5}");
    else if (piece.startsWith("Jan")) fields["month"] = takeName(months, piece) + 1;
    else if (piece.startsWith("Mon")) takeName(weekdays, piece);
    else half = take("[AP]M").toUpperCase();
  }
  const { shortYear, hour12, month = 1, day = 1, minute = 0, second: seconds = 0 } = fields;
  const year = shortYear === undefined ? (fields["year"] ?? 0) : shortYear + (shortYear < 69 ? 2000 : 1900);
  let hour = hour12 ?? fields["hour"] ?? 0;
  if (half === "PM" && hour < 12) hour += 12;
  if (half === "AM" && hour === 12) hour = 0;
  const date = new Date(Date.UTC(2000, 0, 1, hour, minute, seconds));
  date.setUTCFullYear(year, month - 1, day);
  if (rest !== "" || date.getUTCMonth() !== month - 1 || hour > 23 || minute > 59 || seconds > 59)
    throw mismatch;
  return new Time(
    BigInt(date.getTime() / 1000 - offset * 60) * second + BigInt(fraction.slice(1, 10).padEnd(9, "0")),
    offset,
  );
}

/** Nothing here reads the clock, and the local zone is UTC. */
export function timeFunctions(): Family {
  const mustToDate = fixed(["string", "string"], ([layout, text], budget) => {
    budget.step(4 * layout.length);
    return parseTime(layout, text);
  });
  const mustDateModify = fixed(["string", "any"], ([text, time]) => {
    const duration = parseDuration(text);
    if (duration === undefined) throw new Error("invalid duration");
    return timeOf(time).add(duration);
  });
  return {
    mustToDate,
    toDate: lenient(mustToDate, () => parseTime("2006", "0001")),
    mustDateModify,
    must_date_modify: mustDateModify,
    unixEpoch: fixed(["any"], ([time]) => String(timeOf(time).unix)),
  };
}
