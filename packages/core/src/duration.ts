import { ConfigurationError } from "./errors.ts";

/** Milliseconds, or text as Go writes it: `"250ms"`, `"30s"`, `"1h30m"`. */
export type Duration = number | string;

// Go takes both the micro sign and the Greek mu.
const UNITS = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const NEXT_TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;

function parse(text: string): number {
  let total = 0;
  let consumed = 0;
  for (const [term, amount, unit] of text.matchAll(NEXT_TERM)) {
    total += Number(amount) * UNITS[unit as keyof typeof UNITS];
    consumed += term.length;
  }
  return text === "0" || (consumed > 0 && consumed === text.length) ? total : Number.NaN;
}

export function toMilliseconds(duration: Duration): number {
  const milliseconds = typeof duration === "number" ? duration : parse(duration);
  if (!Number.isFinite(milliseconds) || milliseconds < 0) {
    throw new ConfigurationError(`"${duration}" is not a duration: write one like "250ms", "30s" or "1h30m"`);
  }
  return milliseconds;
}
