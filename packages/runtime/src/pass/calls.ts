/** A promise that knows whether anyone has asked for its result. `await` calls `then` on a subclass. */
class Call<T> extends Promise<T> {
  isObserved = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  // oxlint-disable-next-line unicorn/no-thenable -- It is a promise.
  override then<A = T, B = never>(
    onFulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    onRejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isObserved = true;
    return super.then(onFulfilled, onRejected);
  }
}

/** The calls that a pass made on its context. A forgotten `await` fails the pass, and never the process. */
export class Calls {
  readonly #inFlight = new Set<Promise<void>>();
  readonly #failures: { error: unknown; call: Call<unknown>; isLate: boolean }[] = [];
  #isSettling = false;

  track<T>(operation: () => Promise<T>): Promise<T> {
    const call = new Call<T>((resolve) => resolve(operation()));
    const landed: Promise<void> = call.then(
      () => void this.#inFlight.delete(landed),
      (error: unknown) => {
        this.#inFlight.delete(landed);
        this.#failures.push({ error, call, isLate: this.#isSettling });
      },
    );
    call.isObserved = false;
    this.#inFlight.add(landed);
    return call;
  }

  /** Waits for every call, and throws the first failure that the author's code cannot have handled. */
  async settle(): Promise<void> {
    this.#isSettling = true;
    while (this.#inFlight.size > 0) await Promise.all(this.#inFlight);
    this.#isSettling = false;
    const missed = this.#failures.splice(0).find(({ call, isLate }) => isLate || !call.isObserved);
    if (missed) throw missed.error;
  }
}
