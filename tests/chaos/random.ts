import { hash } from "node:crypto";

/** The same seed gives the same choices. */
export class Random {
  readonly #seed: string;
  #drawn = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  below(limit: number): number {
    return hash("sha256", `${this.#seed}/${this.#drawn++}`, "buffer").readUInt32BE() % limit;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }
}
