import { type Duration, toMilliseconds } from "./duration.ts";
import { ConfigurationError } from "./errors.ts";

const BRAND: unique symbol = Symbol.for("keelson.result");

export type Result = { readonly [BRAND]: true } & (
  | { readonly type: "requeue"; readonly delay: number }
  | { readonly type: "waiting"; readonly reason: string; readonly message: string; readonly delay?: number }
);

/** Nothing means done. A returned error counts as a thrown one. */
export type Outcome = Result | Error | undefined | void;

/** A fixed delay, or a range to draw one from. */
export type Delay = Duration | { min: Duration; max: Duration };

function draw(delay: Delay): number {
  if (typeof delay !== "object") return toMilliseconds(delay);
  const min = toMilliseconds(delay.min);
  const max = toMilliseconds(delay.max);
  if (min > max)
    throw new ConfigurationError(`A delay's min (${min} ms) must not exceed its max (${max} ms)`);
  return min + Math.random() * (max - min);
}

/** Success; run again after the delay, or sooner if something changes. */
export function requeueAfter(delay: Delay): Result {
  return { [BRAND]: true, type: "requeue", delay: draw(delay) };
}

/** Not ready, and no failure. Runs again when something it read or owns changes, or after `recheckAfter`. */
export function waiting(reason: string, message: string, options: { recheckAfter?: Delay } = {}): Result {
  const delay = options.recheckAfter === undefined ? undefined : draw(options.recheckAfter);
  return { [BRAND]: true, type: "waiting", reason, message, delay };
}

export function isResult(value: unknown): value is Result {
  return typeof value === "object" && value !== null && BRAND in value;
}

/** Throws a returned error, and treats any value but a `Result` as done. */
export function resultOf(outcome: unknown): Result | undefined {
  if (outcome instanceof Error) throw outcome;
  return isResult(outcome) ? outcome : undefined;
}
