import { ConfigurationError } from "@keelson/core";
import { type Match, matches, type ProxiedRequest } from "./request.ts";

export interface Fault {
  remove(): void;
  /** How many requests, watch events or connections it has affected. */
  readonly hits: number;
}

export interface FaultOptions {
  /** How many requests it affects before it removes itself. Default: no limit. */
  times?: number;
}

interface Rule<Effect> {
  match: Match;
  effect: Effect;
  times: number;
  hits: number;
}

/** Faults of one sort, oldest first. */
export class Faults<Effect> {
  readonly #rules = new Set<Rule<Effect>>();
  readonly #onRemove: (() => void) | undefined;

  constructor(onRemove?: () => void) {
    this.#onRemove = onRemove;
  }

  add(match: Match, effect: Effect, { times = Infinity }: FaultOptions = {}): Fault {
    if (times !== Infinity && !(Number.isInteger(times) && times >= 0)) {
      throw new ConfigurationError(`times must be a whole number from 0, but is ${times}`);
    }
    const rule = { match, effect, times, hits: 0 };
    if (times > 0) this.#rules.add(rule);
    return {
      remove: () => {
        this.#rules.delete(rule);
        this.#onRemove?.();
      },
      get hits() {
        return rule.hits;
      },
    };
  }

  /** Counts a hit only for the faults that the caller goes on to take. */
  *take(request: ProxiedRequest): Generator<Effect, undefined> {
    // A copy, since taking one may add another.
    for (const rule of Array.from(this.#rules)) {
      if (!this.#rules.has(rule) || !matches(rule.match, request)) continue;
      if (++rule.hits === rule.times) this.#rules.delete(rule);
      yield rule.effect;
    }
  }

  affects(request: ProxiedRequest): boolean {
    return this.#rules.values().some((rule) => matches(rule.match, request));
  }

  clear(): void {
    this.#rules.clear();
    this.#onRemove?.();
  }
}
