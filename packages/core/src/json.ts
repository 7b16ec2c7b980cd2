export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Sets an own field, even one named `__proto__`. */
export function setField(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key === "__proto__") {
    Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
  } else target[key] = value;
}

/** Reads an own field, never an inherited one such as `constructor`. */
export function getField<T>(source: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return source !== undefined && Object.hasOwn(source, key) ? source[key] : undefined;
}

/** Spelt out, which lets the engine skip 16 characters at a time. */
const SIXTEEN_DIGITS = new RegExp("\\d".repeat(16));
const LONG_NUMBER = /(?:^|[:,[])\s*-?\d{16}/;
const INTEGER = /^-?\d{16,19}$/;

/** `JSON.parse`, except that an int64 beyond 2^53 becomes a bigint and so keeps its digits. */
export function parseJson(text: string): unknown {
  // A reviver makes parsing five times slower, and few objects need one.
  if (!SIXTEEN_DIGITS.test(text) || !LONG_NUMBER.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const source = context?.source ?? "";
    return !Number.isSafeInteger(value) && INTEGER.test(source) ? BigInt(source) : value;
  });
}

/** `JSON.stringify`, except that a bigint is written as a number. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    const json = JSON as JSON & { rawJSON(text: string): unknown };
    return JSON.stringify(value, (_key, field: unknown) =>
      typeof field === "bigint" ? json.rawJSON(field.toString()) : field,
    );
  }
}

/** A mutable deep copy, as JSON would carry it: no `undefined` fields, and dates as text. */
export function cloneJson<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (let index = 0; index < value.length; index++) items.push(cloneJson(value[index] ?? null));
    return items as T;
  }
  if (value instanceof Date) return value.toJSON() as T;
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    const field = (value as Record<string, unknown>)[key];
    if (field !== undefined) setField(copy, key, cloneJson(field));
  }
  return copy as T;
}

/** Deep equality that ignores key order and treats an `undefined` field as absent. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  // A number beyond 2^53 that was written comes back as a bigint with the same digits.
  if (typeof a === "bigint" && typeof b === "number") return `${a}` === `${b}`;
  if (typeof a === "number" && typeof b === "bigint") return `${a}` === `${b}`;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!jsonEqual(a[index], b[index])) return false;
    return true;
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  let surplus = 0;
  for (const key in a) {
    const field = a[key];
    if (field === undefined) continue;
    if (!jsonEqual(field, getField(b, key))) return false;
    surplus++;
  }
  for (const key in b) if (b[key] !== undefined) surplus--;
  return surplus === 0;
}

export function deepFreeze<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  // `for...in` over an array would turn each index into a string.
  if (Array.isArray(value)) for (const item of value) deepFreeze(item);
  else for (const key in value) deepFreeze(value[key]);
  return Object.freeze(value);
}
