/** Runs work one at a time for each key, in the order asked. A key takes no memory once its work has ended. */
export class Turns {
  readonly #last = new Map<string, Promise<void>>();

  /** Starts `work` once the key's earlier work has succeeded or failed. It must not wait for a turn of its own key. */
  async take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const earlier = this.#last.get(key);
    const turn = Promise.withResolvers<void>();
    this.#last.set(key, turn.promise);
    try {
      if (earlier) await earlier;
      return await work();
    } finally {
      if (this.#last.get(key) === turn.promise) this.#last.delete(key);
      turn.resolve();
    }
  }

  /** Whether work for the key is running or waiting. */
  isTaken(key: string): boolean {
    return this.#last.has(key);
  }
}
