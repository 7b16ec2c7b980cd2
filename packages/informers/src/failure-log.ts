import { type Clock, type LogFields, type Logger, messageOf } from "@keelson/core";

const REMINDER_INTERVAL = 60_000;

/** Logs a failure when it appears or changes, and then at most once a minute. */
export class FailureLog {
  readonly #logger: Logger;
  readonly #clock: Clock;
  readonly #latest = new Map<string, { error: string; loggedAt: number }>();

  constructor(logger: Logger, clock: Clock) {
    this.#logger = logger;
    this.#clock = clock;
  }

  /** Each `message` is throttled by itself. */
  failed(message: string, cause: unknown, fields?: LogFields): void {
    const error = messageOf(cause);
    const now = this.#clock.monotonic();
    const latest = this.#latest.get(message);
    if (latest?.error === error && now - latest.loggedAt < REMINDER_INTERVAL) return;
    this.#latest.set(message, { error, loggedAt: now });
    this.#logger.error(message, { ...fields, error });
  }

  /** The next failure with this message is news again. */
  forget(message: string): void {
    this.#latest.delete(message);
  }

  /** Calls a user's handler. What it throws, or rejects with, is logged and goes no further. */
  guard(handler: () => unknown): void {
    try {
      const result = handler();
      if (result instanceof Promise) result.catch((error: unknown) => this.failed("A handler threw", error));
    } catch (error) {
      this.failed("A handler threw", error);
    }
  }
}
