import { ConfigurationError } from "@keelson/core";

const MAX_DEPTH = 200;

/** A part of a document that no server has checked. Reading it as the wrong type says where the mistake is. */
export class Field {
  /** `undefined` for an absent field, and for one left empty. */
  readonly value: unknown;
  readonly source: string;
  readonly #path: readonly string[];

  constructor(value: unknown, source: string, path: readonly string[] = []) {
    if (path.length > MAX_DEPTH) {
      throw new ConfigurationError(`${source}: nested more than ${MAX_DEPTH} levels deep`);
    }
    this.value = value ?? undefined;
    this.source = source;
    this.#path = path;
  }

  get isMapping(): boolean {
    return typeof this.value === "object" && !Array.isArray(this.value);
  }

  get(name: string): Field {
    return this.#child(name, this.#mapping()[name]);
  }

  entries(): [string, Field][] {
    return Object.entries(this.#mapping()).map(([name, value]) => [name, this.#child(name, value)]);
  }

  items(): Field[] {
    const list = this.value ?? [];
    if (!Array.isArray(list)) throw this.mistake("must be a list");
    return list.map((item, index) => this.#child(String(index), item));
  }

  text(): string {
    if (typeof this.value !== "string") throw this.mistake("must be a string");
    return this.value;
  }

  flag(): boolean {
    const flag = this.value ?? false;
    if (typeof flag !== "boolean") throw this.mistake("must be true or false");
    return flag;
  }

  mistake(problem: string): ConfigurationError {
    const path = this.#path.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join(".");
    return new ConfigurationError(`${this.source}: ${path} ${problem}`);
  }

  #mapping(): Record<string, unknown> {
    if (this.value !== undefined && !this.isMapping) throw this.mistake("must be a mapping");
    return (this.value ?? {}) as Record<string, unknown>;
  }

  #child(name: string, value: unknown): Field {
    return new Field(value, this.source, [...this.#path, name]);
  }
}
