import { hostname } from "node:os";
import { type Kind, resourceOf, sleep, whenAborted } from "@keelson/core";
import { Caches } from "./cache/caches.ts";
import type { Controller, ControllerHost, RunningController } from "./controller/host.ts";
import type { Term } from "./election/term.ts";
import { EventSink } from "./events/event-sink.ts";

export type LeadershipOptions<Services> = Omit<
  ControllerHost<Services>,
  "caches" | "events" | "halt" | "checkLease" | "keepsReadyByDefault"
> & {
  client: Caches["client"];
  controllers: readonly Controller<Services>[];
  drainTimeout: number;
};

export interface SettledOptions {
  /** Objects that wait for a retry count as settled. */
  ignoreRetries?: boolean;
  /** Kinds whose caches need not have caught up. */
  except?: (kind: Kind) => boolean;
}

/** For each kind, the controller that asked to keep `Ready`, or else the first that could. */
function readyKeepers<Services>(controllers: readonly Controller<Services>[]): Set<Controller<Services>> {
  const byResource = new Map<string, Controller<Services>>();
  for (const explicit of [true, false]) {
    for (const controller of controllers) {
      if (controller.readyClaim?.explicit !== explicit) continue;
      const resource = resourceOf(controller.readyClaim.kind);
      if (!byResource.has(resource)) byResource.set(resource, controller);
    }
  }
  return new Set(byResource.values());
}

/** The controllers of one term. Their caches start with it, from lists taken after the Lease was won. */
export class Leadership<Services> {
  readonly #options: LeadershipOptions<Services>;
  readonly #term: Term;
  readonly #caches: Caches;
  readonly #events: EventSink;
  readonly #running: readonly RunningController[];

  constructor(options: LeadershipOptions<Services>, term: Term) {
    const { client, controllers, drainTimeout: _, ...shared } = options;
    const { operator, clock, logger, watchNamespaces } = shared;
    const checkLease = term.check;
    this.#options = options;
    this.#term = term;
    this.#caches = new Caches({ operator, client, clock, logger, namespaces: watchNamespaces });
    this.#events = new EventSink({ operator, instance: hostname(), client, clock, logger, checkLease });
    const host = { ...shared, caches: this.#caches, events: this.#events, halt: term.signal, checkLease };
    const keepers = readyKeepers(controllers);
    this.#running = controllers.map((each) =>
      each.start({ ...host, keepsReadyByDefault: keepers.has(each) }),
    );
  }

  get problem(): string | undefined {
    return this.#running.map(({ problem }) => problem).find(Boolean);
  }

  async whenSynced(): Promise<void> {
    await Promise.all(this.#running.map((running) => running.whenSynced(this.#term.signal)));
  }

  get isIdle(): boolean {
    return this.#events.isIdle && this.#running.every(({ activity }) => activity.busy === 0);
  }

  hurry(options: { requeues: boolean }): boolean {
    return this.#running.map((running) => running.hurry(options)).includes(true);
  }

  async isSettled({ ignoreRetries = false, except }: SettledOptions): Promise<boolean> {
    const passesIfIdle = (): number => {
      const activities = this.#running.map(({ activity }) => activity);
      const isIdle = this.isIdle && (ignoreRetries || activities.every(({ retrying }) => retrying === 0));
      return isIdle ? activities.reduce((sum, { started }) => sum + started, 0) : Number.NaN;
    };
    const before = passesIfIdle();
    return before >= 0 && (await this.#caches.isCaughtUp(except)) && passesIfIdle() === before;
  }

  /** After a lost Lease it waits for cancelled passes to settle, so that none overlaps the next term's. */
  async run(signal: AbortSignal): Promise<void> {
    const { clock, drainTimeout, logger } = this.#options;
    const drained = new AbortController();
    const sending = this.#events.run(drained.signal);
    const outOfPatience = async (): Promise<void> => {
      await whenAborted(AbortSignal.any([signal, drained.signal]));
      await sleep(clock, drainTimeout, drained.signal);
      if (!drained.signal.aborted) logger.warn("Cancelling reconciles that did not end in time");
    };
    try {
      await Promise.race([Promise.all(this.#running.map((running) => running.run(signal))), outOfPatience()]);
    } finally {
      drained.abort();
      await sending;
      this.#term.end(new Error("The operator is shutting down"));
      await this.#caches.close();
    }
  }
}
