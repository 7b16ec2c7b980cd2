/** Milliseconds. */
const LONGEST_SLICE = 4;

/**
 * Calls that need no I/O follow one another as microtasks. A backlog of them would keep the process from renewing
 * its Lease, answering probes and seeing changes, so they give the event loop a turn every few milliseconds.
 */
export class TimeSlice {
  #startedAt = 0;
  #nextTurn: Promise<void> | undefined;

  /** What to wait for before more work, if anything. */
  pause(now: number): Promise<void> | undefined {
    if (this.#nextTurn) return now - this.#startedAt > LONGEST_SLICE ? this.#nextTurn : undefined;
    this.#startedAt = now;
    this.#nextTurn = new Promise((resolve) =>
      setImmediate(() => {
        this.#nextTurn = undefined;
        resolve();
      }),
    );
    return undefined;
  }
}
