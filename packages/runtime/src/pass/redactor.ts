import { isRecord, type KubeObject, messageOf, setField } from "@keelson/core";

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
  return [
    value,
    value.trim(),
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
    Buffer.from(value).toString("base64"),
    ...lines.filter((line) => line.length >= DISTINCTIVE_LENGTH),
  ];
}

function maskWord(text: string, word: string): string {
  const escaped = word.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.replaceAll(new RegExp(`(?<![A-Za-z0-9])${escaped}(?![A-Za-z0-9])`, "g"), MASK);
}

/** Collects secret values, and masks them in text: raw, base64, JSON-escaped or URL-encoded. */
export class Redactor {
  readonly #publicValues: readonly (string | undefined)[];
  #secrets: Set<KubeObject> | undefined;
  #values: Set<string> | undefined;
  #spellings: string[] | undefined;

  /** A Secret may repeat public values, such as the reconciled object's name. Those are not masked. */
  constructor(publicValues: readonly (string | undefined)[] = []) {
    this.#publicValues = publicValues;
  }

  get isEmpty(): boolean {
    return !this.#secrets && !this.#values;
  }

  add(value: string): void {
    if (typeof value !== "string" || value.trim() === "") return;
    (this.#values ??= new Set()).add(value);
    this.#spellings = undefined;
  }

  /** Takes the values of a Secret, and ignores any other kind. */
  observe(type: { apiVersion: string; kind: string }, object: KubeObject): void {
    if (type.kind !== "Secret" || type.apiVersion !== "v1") return;
    (this.#secrets ??= new Set()).add(object);
    this.#spellings = undefined;
  }

  scrub(text: string): string {
    if (this.isEmpty) return text;
    let result = text;
    this.#spellings ??= this.#spell();
    for (const spelling of this.#spellings) {
      if (!result.includes(spelling)) continue;
      result =
        spelling.length < DISTINCTIVE_LENGTH ? maskWord(result, spelling) : result.replaceAll(spelling, MASK);
    }
    return result;
  }

  /** A copy with every string scrubbed and every error reduced to its message. */
  scrubValue(value: unknown, depth: number = 0): unknown {
    if (typeof value === "string") return this.scrub(value);
    if (typeof value !== "object" || value === null || value instanceof Date) return value;
    if (value instanceof Error) return this.scrub(messageOf(value));
    if (value instanceof URL) return this.scrub(value.href);
    if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
    if (depth >= DEEPEST_FIELD) return "[too deep]";
    if (Array.isArray(value)) return value.map((item) => this.scrubValue(item, depth + 1));
    const copy: Record<string, unknown> = {};
    for (const [key, field] of Object.entries(value)) setField(copy, key, this.scrubValue(field, depth + 1));
    return copy;
  }

  #spell(): string[] {
    const values = [...(this.#values ?? [])];
    const encoded: string[] = [];
    for (const secret of this.#secrets ?? []) {
      const { data, stringData } = secret as { data?: unknown; stringData?: unknown };
      const isSecret = (value: string): boolean =>
        value.length >= SHORTEST_SECRET &&
        value !== secret.metadata?.name &&
        !this.#publicValues.includes(value);
      encoded.push(...valuesOf(data));
      const decoded = valuesOf(data).map((value) => Buffer.from(value, "base64").toString());
      values.push(...[...decoded, ...valuesOf(stringData)].filter(isSecret));
    }
    const spellings = new Set([...encoded, ...values.flatMap(spellingsOf)]);
    spellings.delete("");
    // Longest first, so that a value containing another is masked whole.
    return [...spellings].sort((a, b) => b.length - a.length);
  }
}
