import type { Clock, Timer } from "@keelson/core";
import type { Attempt } from "./attempt.ts";

export interface RunningCall {
  readonly key: string;
  readonly attempt: Attempt;
  readonly startedAt: number;
  readonly freeWorker: () => void;
}

/** The calls that a loop has started. All have the same time limit, so one timer serves them. */
export class RunningCalls {
  readonly #clock: Clock;
  readonly #limit: number;
  readonly #onOverdue: (call: RunningCall) => void;
  /** Oldest first. Not a Map, whose discarded tables would carry finished passes into V8's old generation. */
  readonly #calls: RunningCall[] = [];
  #timer: Timer | undefined;

  /** `onOverdue` must cancel the call's attempt. */
  constructor(clock: Clock, limit: number, onOverdue: (call: RunningCall) => void) {
    this.#clock = clock;
    this.#limit = limit;
    this.#onOverdue = onOverdue;
  }

  get all(): readonly RunningCall[] {
    return this.#calls;
  }

  add(call: RunningCall): void {
    this.#calls.push(call);
    this.#timer ??= this.#clock.setTimer(this.#limit, this.#expire);
  }

  remove(call: RunningCall): void {
    this.#calls.splice(this.#calls.indexOf(call), 1);
    if (this.#calls.length === 0) this.#disarm();
  }

  cancelAll(reason: Error): void {
    this.#disarm();
    for (const { attempt } of this.#calls) attempt.cancel(reason);
  }

  #disarm(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  readonly #expire = (): void => {
    this.#timer = undefined;
    for (const call of this.#calls) {
      if (call.attempt.cancelled) continue;
      const remaining = call.startedAt + this.#limit - this.#clock.monotonic();
      if (remaining > 0) return void (this.#timer ??= this.#clock.setTimer(remaining, this.#expire));
      this.#onOverdue(call);
    }
  };
}
