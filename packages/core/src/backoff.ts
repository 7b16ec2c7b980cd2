import { type Duration, toMilliseconds } from "./duration.ts";
import { ConfigurationError } from "./errors.ts";

export interface BackoffOptions {
  /** Default: 5 ms. */
  initial?: Duration;
  /** Default: 1000 s. */
  max?: Duration;
  /** Each delay grows by a random share of itself, up to this. Default: 0. */
  jitter?: number;
}

/** Milliseconds to wait after the given number of consecutive failures, counted from 1. */
export type Backoff = (failures: number) => number;

export function exponentialBackoff(
  options: BackoffOptions = {},
  random: () => number = Math.random,
): Backoff {
  const initial = toMilliseconds(options.initial ?? 5);
  const max = toMilliseconds(options.max ?? Math.max(initial, 1_000_000));
  if (initial <= 0 || initial > max) {
    throw new ConfigurationError(`A backoff needs 0 < initial <= max, but got ${initial} ms and ${max} ms`);
  }
  const jitter = options.jitter ?? 0;
  if (!Number.isFinite(jitter) || jitter < 0) {
    throw new ConfigurationError(`A backoff's jitter must be 0 or more, but got ${jitter}`);
  }
  return (failures) => Math.min(max, initial * 2 ** (failures - 1)) * (1 + jitter * random());
}
