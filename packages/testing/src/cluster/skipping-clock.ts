import { type Clock, systemClock, type Timer } from "@keelson/core";

/** The API server's time does not move, so it would refuse a webhook certificate that was renewed any later. */
const LONGEST_SKIP = 100 * 24 * 3_600_000;

/** Real time, plus what a test has skipped. Timers keep to real time, so that no watch meets its deadline. */
export class SkippingClock implements Clock {
  #skipped = 0;

  /** The latest `monotonic` time that it can skip to. */
  get horizon(): number {
    return systemClock.monotonic() + LONGEST_SKIP;
  }

  now(): number {
    return systemClock.now() + this.#skipped;
  }

  monotonic(): number {
    return systemClock.monotonic() + this.#skipped;
  }

  setTimer(milliseconds: number, callback: () => void): Timer {
    return systemClock.setTimer(milliseconds, callback);
  }

  skipTo(monotonic: number): void {
    // `now` has whole milliseconds, and must not fall short of a deadline either.
    if (monotonic > this.monotonic()) this.#skipped += Math.ceil(monotonic - this.monotonic()) + 1;
  }
}
