/** Runs work one at a time for each key, in the order asked. A key takes no memory once its work has ended. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>();

  /** Starts `work` once the key's earlier work has succeeded or failed. It must not wait for a turn of its own key. */
  take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = this.#last.get(key)?.then(work, work) ?? work();
    const forget = (): void => void (this.#last.get(key) === turn && this.#last.delete(key));
    this.#last.set(key, turn);
    turn.then(forget, forget);
    return turn;
  }

  /** Whether work for the key is running or waiting. */
  isTaken(key: string): boolean {
    return this.#last.has(key);
  }
}
