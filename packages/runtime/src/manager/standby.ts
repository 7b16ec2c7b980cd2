import { setMaxListeners } from "node:events";
import type { Stored } from "@keelson/core";
import type { Assignment } from "../assignment/assignment.ts";
import { LeadershipLostError, type Term } from "../assignment/term.ts";
import type { Cache, CacheScope } from "../cluster/cache.ts";
import { CachedCluster } from "../cluster/cached-cluster.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { LeadershipOptions } from "./leadership.ts";

/** Covers a leader's drain, or the wait for a dead leader's Lease. */
const RECENT = 30_000;
const MOST_RECENT = 256;

/** The caches of the next term. Nothing can be written through them until it has begun. */
export class Standby<Services> {
  readonly assignment: Assignment;
  readonly cluster: CachedCluster;
  readonly #options: LeadershipOptions<Services>;
  readonly #termEnded = new AbortController();
  readonly #waiting = new AbortController();
  readonly #recent: { at: number; object: Stored }[] = [];
  #term: Term | undefined;
  #warming: Promise<void> | undefined;

  constructor(options: LeadershipOptions<Services>) {
    const { namespaces, selector } = options;
    const check = (): void => {
      if (!this.#term) throw new LeadershipLostError("This process does not hold the Lease");
      this.#term.check();
    };
    setMaxListeners(0, this.#termEnded.signal, this.#waiting.signal);
    this.#options = options;
    this.assignment = { namespaces, selector, signal: this.#termEnded.signal, check };
    this.cluster = new CachedCluster({ ...options, assignment: this.assignment });
  }

  /** Opens the controllers' caches, once. Resolves when each has been filled or has failed. */
  warm(): Promise<void> {
    return (this.#warming ??= this.#warm());
  }

  begin(term: Term): void {
    const end = (): void => this.#termEnded.abort(term.signal.reason);
    this.#term = term;
    if (term.signal.aborted) end();
    else term.signal.addEventListener("abort", end);
  }

  /**
   * Keeps the caches that reach the last leader's mark. The others are listed afresh when the controllers ask for
   * them. Gives what changed lately, which the last leader may not have served.
   */
  async catchUp(mark: unknown, signal: AbortSignal): Promise<Stored[]> {
    const { clock, logger } = this.#options;
    const { kept, dropped } = await this.cluster.catchUp(
      mark,
      AbortSignal.any([signal, this.#termEnded.signal]),
    );
    if (kept.length + dropped.length > 0)
      logger.info("Taking over", {
        cached: kept.join(",") || "(none)",
        listing: dropped.join(",") || "(none)",
      });
    this.#waiting.abort();
    const since = clock.monotonic() - RECENT;
    return this.#recent.splice(0).flatMap(({ at, object }) => (at < since ? [] : [object]));
  }

  /** In place of `warm` and `catchUp`, for a process that leads from its start. */
  resume(mark: unknown): void {
    this.cluster.resume(mark, (cluster) => this.#openCaches(cluster));
  }

  close(): Promise<void> {
    this.#waiting.abort();
    return this.cluster.close();
  }

  #openCaches(cluster: Pick<Cluster, "cache">): void {
    const { operator, controllers, logger } = this.#options;
    for (const controller of controllers)
      controller.warm?.({ operator, assignment: this.assignment, logger, cluster });
  }

  async #warm(): Promise<void> {
    const { clock } = this.#options;
    const { signal } = this.#waiting;
    const caches = new Set<Cache>();
    const cache = (scope: CacheScope): Cache => {
      const opened = this.cluster.cache(scope);
      caches.add(opened);
      return opened;
    };
    this.#openCaches({ cache });
    for (const each of caches) {
      each.subscribe(({ object: { apiVersion, kind, metadata } }, initial) => {
        if (initial) return;
        this.#recent.push({ at: clock.monotonic(), object: { apiVersion, kind, metadata } });
        if (this.#recent.length > MOST_RECENT) this.#recent.shift();
      }, signal);
    }
    const isSettled = (each: Cache): boolean => each.unsynced.every(({ error }) => error !== undefined);
    await Promise.all(
      [...caches].map(
        (each) => new Promise<void>((resolve) => each.onHealth(() => isSettled(each) && resolve(), signal)),
      ),
    );
  }
}
