import {
  type Client,
  type Clock,
  ConfigurationError,
  type Duration,
  formatSelector,
  type Logger,
  messageOf,
  type Runnable,
  type Selector,
  silentLogger,
  systemClock,
  toMilliseconds,
} from "@keelson/core";
import { whenAborted } from "@keelson/core/internal";
import { Gauge, Registry } from "@prometheus-io/client";
import { Elector, type LeaseTiming, toleratedPause } from "../assignment/elector.ts";
import { nameOf } from "../assignment/selection.ts";
import { Term } from "../assignment/term.ts";
import type { Interceptor } from "../cluster/writer.ts";
import { type Controller, isForClusterScoped, isSharded } from "../controller/controller.ts";
import { BlockingWatch } from "../loop/blocking-watch.ts";
import type { ControlLoop } from "../loop/control-loop.ts";
import { logObserver } from "../observe/logs.ts";
import { metricsObserver } from "../observe/metrics.ts";
import { objectGaugeObserver } from "../observe/object-gauge.ts";
import { loggerInto, observeAll, type Observer } from "../observe/observer.ts";
import { BlockingBackoff } from "../reconcile/blocking-backoff.ts";
import type { DryRun } from "../reconcile/dry-run.ts";
import { Floors } from "../reconcile/floors.ts";
import { Leadership, type LeadershipOptions } from "./leadership.ts";
import { Shards } from "./shards.ts";
import { Standby } from "./standby.ts";

export interface LeaderElection extends LeaseTiming {
  namespace: string;
  /** Default: the operator's name, plus a hash of the selector and watched namespaces if there are any. */
  name?: string;
  /** Splits the objects among the replicas. The leader alone runs the controllers that are not sharded. Default: false. */
  sharded?: boolean | undefined;
  /** With it, a container that restarts in the pod that held the Lease takes it back at once. Linux only, and not when sharded. */
  podUid?: string;
}

export interface ManagerOptions<Services = unknown> {
  /** The operator's name, which starts each field manager's and labels each child. */
  name: string;
  client: Client;
  controllers: readonly Controller<Services>[];
  /** Given to every handler as its third argument. */
  services?: Services;
  /** Default: none, for a single process. */
  leaderElection?: LeaderElection;
  /** For controllers that set none. Default: 16. */
  workers?: number;
  /** Default: all. */
  watchNamespaces?: readonly string[];
  /** Limits the objects of the `for` kinds. Default: all. */
  selector?: Selector;
  /** How long running reconciles may take to end at shutdown. Default: 25 s. */
  drainTimeout?: Duration;
  /** Every write and effect of a reconcile passes these, the first outermost, once the Lease has been checked. */
  interceptors?: readonly Interceptor[];
  /** For `plan`, with a client that stores nothing. */
  dryRun?: DryRun;
  /** Hears what logs, metrics and Events are made from. */
  observe?: Observer;
  metrics?: Registry;
  logger?: Logger;
  clock?: Clock;
}

/** Runs controllers on shared caches, for as long as this process leads. */
export class Manager<Services = unknown> implements Runnable {
  readonly #shared: LeadershipOptions<Services>;
  readonly #elector: Elector | undefined;
  readonly #shards: Shards<Services> | undefined;
  readonly #firstReady = Promise.withResolvers<void>();
  #leadership: Leadership<Services> | undefined;
  #standby: Standby<Services> | undefined;
  #isReady = false;

  constructor(options: ManagerOptions<Services>) {
    const {
      name: operator,
      client,
      controllers,
      leaderElection,
      clock = systemClock,
      interceptors = [],
    } = options;
    const { workers = 16, watchNamespaces = [], metrics: registry = new Registry() } = options;
    const names = controllers.map(({ name }) => name);
    const repeated = names.find((name, index) => names.indexOf(name) !== index);
    if (repeated)
      throw new ConfigurationError(`Two controllers are named "${repeated}": give each its own "name"`);
    const selector = formatSelector(options.selector ?? "") || undefined;
    const observers = [
      logObserver(options.logger ?? silentLogger),
      metricsObserver(registry),
      objectGaugeObserver(registry),
      options.observe,
    ];
    const observe = observeAll(observers.filter((observer) => observer !== undefined));
    const logger = loggerInto(observe);
    this.#shared = {
      operator,
      client,
      controllers,
      clock,
      logger,
      workers,
      namespaces: watchNamespaces,
      selector,
      interceptors,
      observe,
      dryRun: options.dryRun,
      services: options.services as Services,
      starts: leaderElection?.sharded ? (controller) => !isSharded(controller) : undefined,
      floors: new Floors(clock),
      redactorMemo: new WeakMap(),
      blocking: {
        watch: new BlockingWatch(),
        backoff: new BlockingBackoff(clock, toleratedPause(leaderElection)),
      },
      drainTimeout: toMilliseconds(options.drainTimeout ?? "25s"),
    };
    if (!leaderElection) return;
    const clusterScoped = controllers.some(isForClusterScoped);
    const selection = { operator, selector: selector ?? "", namespaces: watchNamespaces, clusterScoped };
    const name = leaderElection.name ?? nameOf(selection);
    const onLapse = (): void => this.#shared.blocking.watch.beWary();
    const { sharded } = leaderElection;
    this.#elector = new Elector({
      ...leaderElection,
      name,
      selection,
      client,
      clock,
      logger,
      onLapse,
      keepsLease: sharded,
      // Buckets go by the identity, which a seat would change.
      podUid: sharded ? undefined : leaderElection.podUid,
    });
    const election = { ...leaderElection, name, identity: this.#elector.identity };
    if (sharded) this.#shards = new Shards({ ...this.#shared, starts: isSharded }, election, registry);
    const status = new Gauge({
      name: "leader_election_master_status",
      help: "1 while this process holds the Lease",
      labelNames: ["name"],
      registers: [registry],
      collect: (): void => status.set({ name }, this.isLeader ? 1 : 0),
    });
  }

  get isLeader(): boolean {
    return this.#leadership?.assignment.signal.aborted === false;
  }

  /** A leader or a standby whose caches are filled, or a replica that waits for an overlapping selection. */
  get isReady(): boolean {
    return this.#isReady && !this.#shards?.isLoading;
  }

  /** Why the process should be restarted, if it should. */
  get problem(): string | undefined {
    return this.#loops.map(({ problem }) => problem).find(Boolean);
  }

  /** Resolves when it is first ready. */
  whenReady(): Promise<void> {
    return this.#firstReady.promise;
  }

  /** A controller's loop, to enqueue for an outside event or to reconcile at once. There is none unless it runs here. */
  loop(name: string): ControlLoop | undefined {
    return this.#loops.find((loop) => loop.name === name);
  }

  /** Whether it is for this process to reconcile the key, in the loop of that name. */
  serves(name: string, key: string): boolean {
    const isSplit = this.#shards?.loops.some((loop) => loop.name === name);
    return isSplit
      ? this.#shards?.serves(key) === true
      : this.isLeader && !(this.#shards && !this.loop(name));
  }

  async run(signal: AbortSignal): Promise<void> {
    const lead = (term: Term, mark?: unknown): Promise<unknown> => this.#lead(term, mark, signal);
    const ended = new AbortController();
    void this.#shared.blocking.watch.run(ended.signal);
    try {
      if (this.#elector && this.#shards) await this.#runSharded(this.#elector, this.#shards, signal);
      else if (this.#elector)
        await this.#elector.run(signal, { lead, onStandby: (why) => this.#standBy(why) });
      else await lead(new Term(this.#shared.clock));
    } finally {
      ended.abort();
      const standby = this.#standby;
      this.#standby = undefined;
      this.#isReady = false;
      await standby?.close();
    }
  }

  get #loops(): ControlLoop[] {
    return [...(this.#leadership?.loops ?? []), ...(this.#shards?.loops ?? [])];
  }

  /** Every replica's buckets depend on the leader's Lease, so it is renewed until ours are released. */
  async #runSharded(elector: Elector, shards: Shards<Services>, given: AbortSignal): Promise<void> {
    const failed = new AbortController();
    const signal = AbortSignal.any([given, failed.signal]);
    const sharing = shards.run(signal).finally(() => failed.abort());
    const left = sharing.catch(() => {});
    const lead = async (term: Term): Promise<void> => {
      await this.#lead(term.inner(), undefined, signal);
      await Promise.race([left, whenAborted(term.signal)]);
    };
    try {
      await elector.run(signal, { lead, onStandby: () => this.#becomeReady() });
    } finally {
      failed.abort();
      await left;
      await shards.handOn();
    }
    await sharing;
  }

  /** An overlapping selection may lead for good, so waiting for one is not worth the memory of caches. */
  #standBy(behind: "leader" | "rival"): void {
    if (behind === "rival") return this.#becomeReady();
    if (this.#standby) return;
    const standby = (this.#standby = new Standby(this.#shared));
    // A rolling update stops the leader once its successor is ready.
    void standby
      .warm()
      .catch((error: unknown) =>
        this.#shared.logger.error("Cannot fill the caches", { error: messageOf(error) }),
      )
      .then(() => this.#standby === standby && this.#becomeReady());
  }

  /** Gives the mark for the next leader. */
  async #lead(term: Term, mark: unknown, signal: AbortSignal): Promise<unknown> {
    const warm = this.#standby;
    const standby = warm ?? new Standby(this.#shared);
    const { assignment, cluster } = standby;
    this.#standby = undefined;
    let reached: unknown;
    try {
      standby.begin(term);
      if (!warm && mark !== undefined) standby.resume(mark);
      const changedLately = warm && (await warm.catchUp(mark, signal));
      const running = new Leadership({ ...this.#shared, changedLately }, assignment, cluster);
      this.#leadership = running;
      this.#isReady = false;
      Promise.all(running.loops.map((loop) => loop.whenSynced())).then(
        () => this.#becomeReady(),
        () => {},
      );
      await running.run(signal, (reason) => {
        if (this.#elector && !term.signal.aborted) reached = cluster.mark();
        term.end(reason);
      });
      return reached;
    } finally {
      this.#leadership = undefined;
      await standby.close();
    }
  }

  #becomeReady(): void {
    this.#isReady = true;
    this.#firstReady.resolve();
  }
}
