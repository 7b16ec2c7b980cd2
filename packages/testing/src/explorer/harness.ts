import { ConfigurationError, systemClock, toMilliseconds } from "@keelson/core";
import { startTestCluster, type TestCluster } from "../cluster/test-cluster.ts";
import type { ExploreOptions } from "./options.ts";

const PROGRESS_INTERVAL = 5000;

type SharedOptions = Pick<
  ExploreOptions,
  "operator" | "cluster" | "concurrency" | "budget" | "onProgress" | "signal"
>;

function progressPrinter(name: string): NonNullable<ExploreOptions["onProgress"]> {
  let last = systemClock.monotonic();
  return ({ done, total, failures }) => {
    if (systemClock.monotonic() - last < PROGRESS_INTERVAL) return;
    last = systemClock.monotonic();
    process.stderr.write(`Exploring ${name}: ${done} of ${total} runs, ${failures} failed\n`);
  };
}

/** Starts an exploration's runs for as long as its budget lasts. The time counts from its construction. */
export class Budget {
  readonly #options: SharedOptions;
  readonly #deadline: number;
  readonly #countFailures: () => number;
  readonly #onProgress: NonNullable<ExploreOptions["onProgress"]>;

  constructor(options: SharedOptions, countFailures: () => number) {
    const { operator, budget: { time } = {}, onProgress = progressPrinter(operator.name) } = options;
    this.#options = options;
    this.#deadline = systemClock.monotonic() + (time === undefined ? Infinity : toMilliseconds(time));
    this.#countFailures = countFailures;
    this.#onProgress = onProgress;
  }

  get hasTime(): boolean {
    return systemClock.monotonic() < this.#deadline && !this.#options.signal?.aborted;
  }

  get hasRoomForFailure(): boolean {
    return this.#countFailures() < (this.#options.budget?.failures ?? Infinity);
  }

  /** Takes from the front of `queue`, to which `run` may add. What is left in it was over budget. */
  async spendOn<T>(queue: T[], concurrency: number, run: (item: T) => Promise<unknown>): Promise<void> {
    const mostRuns = this.#options.budget?.runs ?? Infinity;
    let started = 0;
    let done = 0;
    const mayStart = (): boolean => started < mostRuns && this.hasTime && this.hasRoomForFailure;
    const work = async (): Promise<void> => {
      for (let item; mayStart() && (item = queue.shift());) {
        started++;
        await run(item);
        const total = Math.min(started + queue.length, mostRuns);
        this.#onProgress({ done: ++done, total, failures: this.#countFailures() });
      }
    };
    // Every run must have ended before the cluster may stop.
    const results = await Promise.allSettled(Array.from({ length: concurrency }, work));
    for (const result of results) if (result.status === "rejected") throw result.reason;
    this.#options.signal?.throwIfAborted();
  }
}

/** Runs an exploration on the given cluster, or on one of its own, and times it. */
export async function onCluster<T>(
  options: SharedOptions,
  explore: (cluster: TestCluster) => Promise<T>,
): Promise<T & { seconds: number }> {
  const { operator, concurrency = 1, signal } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new ConfigurationError('"concurrency" must be a whole number from 1');
  const since = systemClock.monotonic();
  const cluster = options.cluster ?? (await startTestCluster({ operators: [operator], signal }));
  try {
    return { ...(await explore(cluster)), seconds: (systemClock.monotonic() - since) / 1000 };
  } finally {
    if (!options.cluster) await cluster.stop();
  }
}
