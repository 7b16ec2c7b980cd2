import { unescape } from "node:querystring";
import { messageOf } from "./errors.ts";
import { isRecord, setField } from "./json.ts";
import type { KubeObject } from "./object.ts";

const MASK = "[redacted]";
/** Shorter values are masked only where they stand as a whole word. */
const DISTINCTIVE_LENGTH = 8;
/** A Secret's shorter values, such as `1` or `on`, cannot be told from ordinary text. */
const SHORTEST_SECRET = 4;
const DEEPEST_FIELD = 32;

function valuesOf(fields: unknown): string[] {
  return isRecord(fields) ? Object.values(fields).filter((value) => typeof value === "string") : [];
}

function spellingsOf(value: string): string[] {
  const lines = value.split(/\r?\n/).map((line) => line.trim());
  const json = JSON.stringify(value).slice(1, -1);
  const spellings = [
    value,
    value.trim(),
    json,
    // As the API server quotes it.
    json.replaceAll(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`),
    encodeURIComponent(value.toWellFormed()),
    Buffer.from(value).toString("base64"),
    ...lines.filter((line) => line.length >= DISTINCTIVE_LENGTH),
  ];
  return [...new Set(spellings)].filter(Boolean);
}

/** The members of a key file or a `.dockerconfigjson` are used, and quoted, one by one. */
function withJsonStrings(value: string): string[] {
  const strings = [value];
  try {
    JSON.parse(/^\s*[{[]/.test(value) ? value : "0", (_, member: unknown) => {
      if (typeof member === "string" && member.length >= DISTINCTIVE_LENGTH) strings.push(member);
    });
  } catch {
    // It only looked like JSON.
  }
  return strings;
}

/** A driver that is given a URL may quote its password alone. */
function withUrlPassword(value: string): string[] {
  const password = URL.parse(value.trim())?.password;
  return password ? [value, password, unescape(password)] : [value];
}

function maskWord(text: string, word: string): string {
  const escaped = word.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.replaceAll(new RegExp(`(?<![A-Za-z0-9])${escaped}(?![A-Za-z0-9])`, "g"), MASK);
}

/** Longest first, so that a value containing another is masked whole. */
function mask(text: string, spellings: readonly (readonly string[])[]): string {
  const found: string[] = [];
  for (const group of spellings)
    for (const spelling of group) if (text.includes(spelling)) found.push(spelling);
  let result = text;
  for (const spelling of new Set(found.sort((a, b) => b.length - a.length))) {
    result =
      spelling.length < DISTINCTIVE_LENGTH ? maskWord(result, spelling) : result.replaceAll(spelling, MASK);
  }
  return result;
}

/** How each value of one Secret may be written. Without a `value`, the spellings are never public. */
type Spelled = { value?: string; spellings: string[] }[];

function spell(secret: KubeObject): Spelled {
  const { data, stringData } = secret as { data?: unknown; stringData?: unknown };
  const encoded = valuesOf(data);
  const values = [...encoded.map((value) => Buffer.from(value, "base64").toString()), ...valuesOf(stringData)]
    .flatMap(withJsonStrings)
    .flatMap(withUrlPassword)
    .filter((value) => value.length >= SHORTEST_SECRET && value !== secret.metadata?.name);
  return [
    { spellings: encoded.filter(Boolean) },
    ...values.map((value) => ({ value, spellings: spellingsOf(value) })),
  ];
}

function spellOnce(secret: KubeObject, memo: WeakMap<object, WeakRef<object>> | undefined): Spelled {
  const { data, stringData, metadata } = secret as KubeObject & { data?: unknown; stringData?: unknown };
  if (!memo || ![secret, data, stringData, metadata].every((part) => Object.isFrozen(part)))
    return spell(secret);
  let spelled = memo.get(secret)?.deref() as Spelled | undefined;
  if (!spelled) memo.set(secret, new WeakRef((spelled = spell(secret))));
  return spelled;
}

/** Collects secret values, and masks them in text: raw, base64, JSON-escaped or URL-encoded. */
export class Redactor {
  readonly #publicValues: readonly (string | undefined)[];
  readonly #memo: WeakMap<object, WeakRef<object>> | undefined;
  #secrets: Set<KubeObject> | undefined;
  #values: Set<string> | undefined;
  #spellings: string[][] | undefined;
  #markedSpellings: string[][] | undefined;

  /**
   * A Secret may repeat public values, such as the reconciled object's name. Those are not masked. Redactors that are
   * given one `memo` decode a frozen Secret once between them.
   */
  constructor(publicValues: readonly (string | undefined)[] = [], memo?: WeakMap<object, WeakRef<object>>) {
    this.#memo = memo;
    this.#publicValues = publicValues;
  }

  get isEmpty(): boolean {
    return !this.#secrets && !this.#values;
  }

  add(value: string): void {
    if (typeof value !== "string" || value.trim() === "") return;
    (this.#values ??= new Set()).add(value);
    this.#spellings = this.#markedSpellings = undefined;
  }

  /** Takes the values of a Secret, and ignores any other kind. */
  observe(type: { apiVersion: string; kind: string }, object: KubeObject): void {
    if (type.kind !== "Secret" || type.apiVersion !== "v1") return;
    (this.#secrets ??= new Set()).add(object);
    this.#spellings = undefined;
  }

  scrub(text: string): string {
    return this.isEmpty || !text ? text : mask(text, (this.#spellings ??= this.#spell()));
  }

  /** Programs match on a reason of one word, so there a Secret's value, such as `Basic`, is a coincidence. */
  scrubReason(reason: string): string {
    return /^[A-Z][A-Za-z]*$/.test(reason) ? this.#scrubMarked(reason) : this.scrub(reason);
  }

  /** A copy of the data under `name`, in which only fields named `message` are masked. */
  scrubMessages(value: unknown, name: string): unknown {
    if (typeof value === "string") return name === "message" ? this.scrub(value) : value;
    if (Array.isArray(value)) return value.map((item) => this.scrubMessages(item, name));
    if (!isRecord(value) || value instanceof Date) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, this.scrubMessages(field, key)]),
    );
  }

  /** The path of the first key or value, outside fields named `message`, that holds a value given to `add`. */
  findMarked(value: unknown, path: string): string | undefined {
    const holds = (text: string): boolean => this.#scrubMarked(text) !== text;
    if (typeof value === "string")
      return !/(?:^|\.)message(?:\[\d+\])*$/.test(path) && holds(value) ? path : undefined;
    if (!this.#values || typeof value !== "object" || value === null) return undefined;
    for (const [key, field] of Object.entries(value)) {
      if (!Array.isArray(value) && holds(key)) return path;
      const found = this.findMarked(field, Array.isArray(value) ? `${path}[${key}]` : `${path}.${key}`);
      if (found) return found;
    }
    return undefined;
  }

  /** A copy with every string scrubbed and every error reduced to its message. */
  scrubValue(value: unknown): unknown {
    return this.#scrubWithin(value, []);
  }

  #scrubWithin(value: unknown, parents: readonly object[]): unknown {
    if (typeof value === "string") return this.scrub(value);
    if (typeof value === "number") return this.scrub(String(value)) === MASK ? MASK : value;
    if (typeof value !== "object" || value === null || value instanceof Date) return value;
    if (value instanceof Error) return this.scrub(messageOf(value));
    if (value instanceof URL) return this.scrub(value.href);
    if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
    // Two ways back to a parent would double the work at each level.
    if (parents.includes(value)) return "[circular]";
    if (parents.length >= DEEPEST_FIELD) return "[too deep]";
    const path = [...parents, value];
    if (Array.isArray(value)) return value.map((item) => this.#scrubWithin(item, path));
    const copy: Record<string, unknown> = {};
    for (const [key, field] of Object.entries(value))
      setField(copy, this.scrub(key), this.#scrubWithin(field, path));
    return copy;
  }

  #spell(): string[][] {
    const ofSecrets = [...(this.#secrets ?? [])]
      .flatMap((secret) => spellOnce(secret, this.#memo))
      .filter(({ value }) => value === undefined || !this.#publicValues.includes(value));
    return [...[...(this.#values ?? [])].map(spellingsOf), ...ofSecrets.map(({ spellings }) => spellings)];
  }

  #scrubMarked(text: string): string {
    if (!this.#values) return text;
    return mask(text, (this.#markedSpellings ??= [...this.#values].map(spellingsOf)));
  }
}
