import type { Clock, Timer } from "@keelson/core";

/** One timer for many deadlines. It may ring early, so its callback checks the time and sets it again. */
export class Alarm {
  readonly #clock: Clock;
  readonly #callback: () => void;
  #timer: Timer | undefined;
  #time = Infinity;

  constructor(clock: Clock, callback: () => void) {
    this.#clock = clock;
    this.#callback = callback;
  }

  ringBy(time: number): void {
    if (time >= this.#time) return;
    this.#timer?.cancel();
    this.#time = time;
    this.#timer = this.#clock.setTimer(Math.max(0, time - this.#clock.monotonic()), () => {
      this.cancel();
      this.#callback();
    });
  }

  cancel(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
    this.#time = Infinity;
  }
}
