import { type Clock, type Duration, toMilliseconds } from "@keelson/core";

/** How long to wait before writing a choice, so that the fastest controller does not win every claim. */
export type Jitterer = () => Duration;

export const uniformJitter: Jitterer = () => Math.floor(Math.random() * 1500);

/** Nothing reports that a claim was deleted or lost to a rival, so deadlines lapse instead. */
const KEPT_FOR = 60_000;

/** One wait per claim. Were it drawn again at every change, a busy claim would wait for ever. */
export class JitterDeadlines {
  readonly #jitterer: Jitterer;
  readonly #clock: Clock;
  readonly #deadlines = new Map<string, number>();

  constructor(jitterer: Jitterer, clock: Clock) {
    this.#jitterer = jitterer;
    this.#clock = clock;
  }

  /** Milliseconds left of the claim's wait, which starts at the first call. */
  remaining(uid: string): number {
    const now = this.#clock.monotonic();
    for (const [oldest, deadline] of this.#deadlines) {
      if (now < deadline + KEPT_FOR) break;
      this.#deadlines.delete(oldest);
    }
    const deadline = this.#deadlines.get(uid) ?? now + toMilliseconds(this.#jitterer());
    this.#deadlines.set(uid, deadline);
    return Math.max(0, deadline - now);
  }
}
