const BUDGET = 6;
/** One write comes back into the budget in this time. */
const COOLING_TIME = 10_000;
const FIRST_HOLD = 1000;
const LONGEST_HOLD = 300_000;
/** Real edits of a source look like this, and so do loops that run through one. */
const NEW_SOURCE_WEIGHT = 1 / 20;

/** Counts the effective writes of one entry to one target, and spaces them out once there are too many. */
export class WriteBudget {
  #spent = 0;
  #hold = 0;
  #lastWriteAt = 0;

  /** Milliseconds until the next write may go. */
  delay(now: number): number {
    return this.#hold === 0 ? 0 : Math.max(0, this.#lastWriteAt + this.#hold - now);
  }

  count(now: number, { hasNewSources }: { hasNewSources: boolean }): void {
    const pause = now - this.#lastWriteAt;
    // The other side may be holding back too, and so be slow to answer.
    if (this.#hold > 0 && pause > 3 * this.#hold + COOLING_TIME) this.#spent = this.#hold = 0;
    this.#spent = Math.max(0, this.#spent - pause / COOLING_TIME) + (hasNewSources ? NEW_SOURCE_WEIGHT : 1);
    this.#lastWriteAt = now;
    if (this.#hold > 0) this.#hold = Math.min(LONGEST_HOLD, 2 * this.#hold);
    else if (this.#spent > BUDGET) this.#hold = FIRST_HOLD;
  }

  /** Milliseconds until a write made while holding back can be said to have lasted. */
  probation(now: number): number {
    return this.#hold === 0 ? 0 : Math.max(0, this.#lastWriteAt + 2 * FIRST_HOLD - now);
  }
}
