import { type Clock, keyOf, type ObjectList, type Stored } from "@keelson/core";

/** This many objects are found absent one by one. Then a list is likely to be cheaper. */
const MOST_SINGLE_MISSES = 64;
/** It holds other people's names, so it is bounded in time and in size. */
const LIFETIME = 60_000;
const MOST_LISTED = 2000;
const MOST_KEYS = 20_000;

export interface NameSource {
  clock: Clock;
  signal: AbortSignal;
  listPages(): AsyncIterable<ObjectList<Stored>>;
}

interface Names {
  /** Every object that has existed since the list was asked for. None is removed, as a delete may be reported late. */
  readonly keys: Set<string>;
  filled?: Promise<void>;
  release(): void;
}

/**
 * After a restart, each of thousands of objects may ask for something that is not there, such as an optional child.
 * One list of the names that do exist answers them all.
 */
export class NameList {
  readonly #source: NameSource;
  #names: Names | undefined;
  #misses = 0;
  #hasFailed = false;

  constructor(source: NameSource) {
    this.#source = source;
  }

  /** False if only the server can tell. */
  async rulesOut(key: string): Promise<boolean> {
    const names = this.#names;
    await names?.filled;
    return names !== undefined && names === this.#names && !names.keys.has(key);
  }

  noteMiss(): void {
    if (!this.#names && !this.#hasFailed && ++this.#misses >= MOST_SINGLE_MISSES) this.#start();
  }

  /** The object may exist. */
  note(key: string): void {
    if (this.#names && this.#names.keys.add(key).size > MOST_KEYS) this.drop();
  }

  readonly drop = (): void => {
    this.#names?.release();
    this.#names = undefined;
    this.#misses = 0;
  };

  #start(): void {
    const { clock, signal } = this.#source;
    if (signal.aborted) return;
    const timer = clock.setTimer(LIFETIME, this.drop);
    signal.addEventListener("abort", this.drop);
    const names: Names = {
      keys: new Set(),
      release: () => {
        timer.cancel();
        signal.removeEventListener("abort", this.drop);
      },
    };
    this.#names = names;
    // Each reader then asks for its own object, and reports its own failure.
    names.filled = this.#fill(names).catch(() => this.#giveUp());
  }

  async #fill({ keys }: Names): Promise<void> {
    let listed = 0;
    for await (const { items } of this.#source.listPages()) {
      if ((listed += items.length) >= MOST_LISTED) return this.#giveUp();
      for (const { metadata } of items) keys.add(keyOf(metadata));
    }
  }

  #giveUp(): void {
    this.#hasFailed = true;
    this.drop();
  }
}
