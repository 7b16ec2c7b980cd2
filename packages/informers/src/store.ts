import { ConfigurationError } from "@keelson/core";
import type { FailureLog } from "./failure-log.ts";

/** The values under which an object is found. It must depend on the object alone. */
export type IndexFunction<T> = (object: T) => readonly string[];

interface Index<T> {
  readonly name: string;
  readonly valuesOf: IndexFunction<T>;
  /** Most values, such as an owner's uid, have one key, which then needs no set. */
  readonly keys: Map<string, string | Set<string>>;
}

function link<T>({ keys }: Index<T>, value: string, key: string): void {
  const present = keys.get(value);
  if (present === undefined) keys.set(value, key);
  else if (typeof present !== "string") present.add(key);
  else if (present !== key) keys.set(value, new Set([present, key]));
}

function unlink<T>({ keys }: Index<T>, value: string, key: string): void {
  const present = keys.get(value);
  if (typeof present === "object") {
    present.delete(key);
    if (present.size === 0) keys.delete(value);
  } else if (present === key) keys.delete(value);
}

/** Objects by key, and by the values of any number of indexes. */
export class Store<T> {
  readonly #objects = new Map<string, T>();
  readonly #indexes = new Map<string, Index<T>>();
  readonly #log: FailureLog;

  constructor(log: FailureLog) {
    this.#log = log;
  }

  get objects(): ReadonlyMap<string, T> {
    return this.#objects;
  }

  set(key: string, object: T): void {
    const previous = this.#objects.get(key);
    this.#objects.set(key, object);
    for (const index of this.#indexes.values()) this.#reindex(index, key, previous, object);
  }

  delete(key: string): void {
    const previous = this.#objects.get(key);
    this.#objects.delete(key);
    for (const index of this.#indexes.values()) this.#reindex(index, key, previous, undefined);
  }

  addIndex(name: string, valuesOf: IndexFunction<T>): void {
    if (this.#indexes.has(name)) return;
    const index: Index<T> = { name, valuesOf, keys: new Map() };
    this.#indexes.set(name, index);
    for (const [key, object] of this.#objects) this.#reindex(index, key, undefined, object);
  }

  byIndex(name: string, value: string): T[] {
    const index = this.#indexes.get(name);
    if (!index) throw new ConfigurationError(`There is no index named "${name}": add it with addIndex first`);
    const keys = index.keys.get(value) ?? [];
    const found: T[] = [];
    for (const key of typeof keys === "string" ? [keys] : keys) {
      const object = this.#objects.get(key);
      if (object !== undefined) found.push(object);
    }
    return found;
  }

  // The old values are computed again, which saves remembering them for every object.
  #reindex(index: Index<T>, key: string, previous: T | undefined, object: T | undefined): void {
    for (const value of this.#valuesOf(index, key, previous)) unlink(index, value, key);
    for (const value of this.#valuesOf(index, key, object)) link(index, value, key);
  }

  #valuesOf({ name, valuesOf }: Index<T>, key: string, object: T | undefined): readonly string[] {
    if (object === undefined) return [];
    try {
      const values = valuesOf(object);
      if (Array.isArray(values)) return values;
      throw new TypeError("An index function must return an array");
    } catch (error) {
      this.#log.failed(`The index "${name}" threw; the object is left out of it`, error, { key });
      return [];
    }
  }
}
