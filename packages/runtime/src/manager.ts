import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import {
  type Client,
  type Clock,
  ConfigurationError,
  type Duration,
  formatSelector,
  type Logger,
  resourceOf,
  type Runnable,
  type Selector,
  silentLogger,
  sleep,
  systemClock,
  toMilliseconds,
  whenAborted,
} from "@keelson/core";
import { Caches } from "./cache/caches.ts";
import type { Controller, RunningController } from "./controller/host.ts";
import { EventSink } from "./events/event-sink.ts";

export interface ManagerOptions {
  name: string;
  client: Client;
  controllers: readonly Controller[];
  logger?: Logger;
  clock?: Clock;
  workers?: number;
  watchNamespaces?: readonly string[];
  selector?: Selector;
  drainTimeout?: Duration;
}

function readyKeepers(controllers: readonly Controller[]): Set<Controller> {
  const byResource = new Map<string, Controller>();
  for (const explicit of [true, false]) {
    for (const controller of controllers) {
      if (controller.readyClaim?.explicit !== explicit) continue;
      const resource = resourceOf(controller.readyClaim.kind);
      if (!byResource.has(resource)) byResource.set(resource, controller);
    }
  }
  return new Set(byResource.values());
}

export class Manager implements Runnable {
  readonly #options: ManagerOptions;
  readonly #ready = Promise.withResolvers<void>();
  #running: RunningController[] = [];
  #caches: Caches | undefined;
  #events: EventSink | undefined;

  constructor(options: ManagerOptions) {
    const names = options.controllers.map(({ name }) => name);
    const repeated = names.find((name, index) => names.indexOf(name) !== index);
    if (repeated)
      throw new ConfigurationError(`Two controllers are named "${repeated}": give each its own "name"`);
    this.#options = options;
  }

  get problem(): string | undefined {
    return this.#running.map(({ problem }) => problem).find(Boolean);
  }

  whenReady(): Promise<void> {
    return this.#ready.promise;
  }

  /** Whether the caches have caught up and nothing is running or due. Costs a list per cache: meant for tests. */
  async isSettled({ ignoreRetries = false }: { ignoreRetries?: boolean } = {}): Promise<boolean> {
    const passesIfIdle = (): number => {
      const activities = this.#running.map(({ activity }) => activity);
      const isIdle =
        this.#events?.isIdle &&
        activities.every(({ busy, retrying }) => !busy && (ignoreRetries || !retrying));
      return isIdle ? activities.reduce((sum, { started }) => sum + started, 0) : Number.NaN;
    };
    const before = passesIfIdle();
    return before >= 0 && (await this.#caches?.isCaughtUp()) === true && passesIfIdle() === before;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { name: operator, client, controllers, clock = systemClock, logger = silentLogger } = this.#options;
    const { workers = 16, watchNamespaces = [], drainTimeout = "25s" } = this.#options;
    const selector = formatSelector(this.#options.selector ?? "") || undefined;
    const halt = new AbortController();
    const checkLease = (): void => halt.signal.throwIfAborted();
    const caches = new Caches({ operator, client, clock, logger, namespaces: watchNamespaces });
    const events = new EventSink({ operator, instance: hostname(), client, clock, logger, checkLease });
    setMaxListeners(0, halt.signal);
    this.#caches = caches;
    this.#events = events;
    const keepers = readyKeepers(controllers);
    const host = { operator, caches, events, clock, logger, workers, watchNamespaces, selector, checkLease };
    this.#running = controllers.map((controller) =>
      controller.start({
        ...host,
        services: undefined,
        halt: halt.signal,
        keepsReadyByDefault: keepers.has(controller),
      }),
    );
    const drained = new AbortController();
    const sending = events.run(drained.signal);
    Promise.all(this.#running.map((running) => running.whenSynced(signal))).then(
      () => this.#ready.resolve(),
      () => {},
    );
    try {
      await Promise.race([
        Promise.all(this.#running.map((running) => running.run(signal))),
        whenAborted(signal).then(() => sleep(clock, toMilliseconds(drainTimeout), drained.signal)),
      ]);
    } finally {
      drained.abort();
      await sending;
      halt.abort(new Error("The operator is shutting down"));
      await caches.close();
    }
  }
}
