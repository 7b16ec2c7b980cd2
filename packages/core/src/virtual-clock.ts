import type { Clock, Timer } from "./clock.ts";

interface PendingTimer {
  due: number;
  callback: () => void;
}

/** A clock for tests, which moves only when told to. */
export class VirtualClock implements Clock {
  readonly #start: number;
  readonly #timers = new Set<PendingTimer>();
  #elapsed = 0;

  constructor(start: number = Date.UTC(2030, 0, 1)) {
    this.#start = start;
  }

  get pendingTimers(): number {
    return this.#timers.size;
  }

  now(): number {
    return this.#start + this.#elapsed;
  }

  monotonic(): number {
    return this.#elapsed;
  }

  setTimer(milliseconds: number, callback: () => void): Timer {
    const timer = { due: this.#elapsed + Math.max(0, milliseconds), callback };
    this.#timers.add(timer);
    return { cancel: () => void this.#timers.delete(timer) };
  }

  /** Fires due timers in order, letting promises settle before and after each. */
  async advance(milliseconds: number): Promise<void> {
    const end = this.#elapsed + milliseconds;
    for (;;) {
      await new Promise((resolve) => setImmediate(resolve));
      let next: PendingTimer | undefined;
      for (const timer of this.#timers) if (timer.due <= end && (!next || timer.due < next.due)) next = timer;
      if (!next) break;
      this.#timers.delete(next);
      this.#elapsed = next.due;
      next.callback();
    }
    this.#elapsed = end;
  }
}
