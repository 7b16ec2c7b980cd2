import { type Client, type Clock, ConnectionError, type Kind, systemClock } from "@keelson/core";
import { sendWrite } from "@keelson/core/internal";
import { type Operator, type RunningOperator, startOperator, type StartOptions } from "@keelson/operator";
import type { Interceptor, Load, Observation } from "@keelson/runtime";
import type { TestedOperator } from "./installation.ts";
import { type Delivery, WatchedClient, Watches } from "./watched-client.ts";

/** `due` is on the operator's monotonic clock. */
type Queued = Extract<Observation, { type: "queued" }> & { due: number };

function isTimer({ trigger }: Queued): boolean {
  return trigger.type === "retry" || trigger.type === "requeue";
}

/** One life of an operator in this process. Its observations and watches tell whether it has work left. */
export class OperatorUnderTest {
  readonly running: RunningOperator;
  isAlive = true;
  readonly #admin: Client;
  readonly #clock: Clock;
  readonly #watches = new Watches();
  readonly #loads = new Set<() => Load>();
  readonly #pending = new Map<string, Queued>();
  /** Keys that are slowed down as hot loops: their timer stands for a change that is not yet reconciled. */
  readonly #throttled = new Set<string>();
  #calls = 0;

  constructor(
    operator: TestedOperator,
    admin: Client,
    options: StartOptions & { client: Client },
    delivery?: Delivery,
  ) {
    const { client, observe, interceptors = [] } = options;
    const whileAlive: Interceptor = async (write, next) => this.#ifAlive(await next(this.#ifAlive(write)));
    this.#admin = admin;
    this.#clock = options.clock ?? systemClock;
    this.running = startOperator(operator as Operator, {
      ...options,
      client: new WatchedClient(client, this.#watches, {
        delivery,
        // Events, Leases and certificates do not take the interceptors.
        write: (write, inner) => {
          this.#ifAlive(write);
          this.#watches.requests++;
          return sendWrite(inner, write).finally(() => this.#watches.requests--);
        },
      }),
      interceptors: [whileAlive, ...interceptors, (write, next) => next(this.#ifAlive(write))],
      observe: (seen) => {
        this.#observe(seen);
        if (this.isAlive) observe?.(seen);
      },
    });
    // Whoever stops it hears of a failure.
    this.running.done.catch(() => {});
  }

  /** It leads, and nothing is running or due. */
  get isIdle(): boolean {
    const { isLeader, isReady } = this.running.manager;
    const isQuiet = this.#loads.values().every((load) => load().depth + load().running.length === 0);
    const isWaiting = this.#pending.entries().some(([id, seen]) => !isTimer(seen) || this.#throttled.has(id));
    return isLeader && isReady && isQuiet && !isWaiting && this.#watches.requests === 0;
  }

  /** It is idle, and its caches have seen every change, `except` for some kinds. Costs two lists for each watch. */
  async isSettled({
    ignoreRetries,
    except,
  }: { ignoreRetries?: boolean; except?: (kind: Kind) => boolean } = {}): Promise<boolean> {
    const isDone = (): boolean =>
      this.isIdle &&
      (ignoreRetries || !this.#pending.values().some(({ trigger }) => trigger.type === "retry"));
    const calls = this.#calls;
    return (
      isDone() && (await this.#watches.areCaughtUp(this.#admin, except)) && isDone() && calls === this.#calls
    );
  }

  /** When each reconcile that waits for a retry or a requeue is due. */
  get dueTimes(): number[] {
    return [...this.#pending.values()].filter(isTimer).map(({ due }) => due);
  }

  /** Runs now what waits for a retry, and the requeues that are due. True if anything did. */
  hurry(): boolean {
    const now = this.#clock.monotonic();
    const waiting = [...this.#pending.values()].filter(
      ({ trigger: { type }, due }) => type === "retry" || (type === "requeue" && due <= now),
    );
    for (const { controller, key, trigger } of waiting)
      this.running.manager.loop(controller)?.enqueue(key, trigger);
    return waiting.length > 0;
  }

  /** As in a crash: from now on it starts no write and no effect. */
  kill(): Promise<void> {
    this.isAlive = false;
    return this.running.stop();
  }

  #ifAlive<T>(value: T): T {
    if (!this.isAlive) throw new ConnectionError("The operator has crashed");
    return value;
  }

  #observe(seen: Observation): void {
    if (seen.type === "opened") this.#loads.add(seen.load);
    if (seen.type === "closed" && this.#loads.delete(seen.load) && this.#loads.size === 0) {
      this.#pending.clear();
      this.#watches.streams.clear();
    }
    if (!("key" in seen)) return;
    const id = `${seen.controller} ${seen.key}`;
    const earlier = this.#pending.get(id);
    if (seen.type === "taken") this.#calls++;
    if (seen.type === "taken" || seen.type === "dropped") this.#pending.delete(id);
    if (seen.type === "throttled") this.#throttled.add(id);
    if (seen.type === "started") this.#throttled.delete(id);
    if (seen.type === "queued" && (!earlier || isTimer(earlier)))
      this.#pending.set(id, { ...seen, due: this.#clock.monotonic() + seen.delay });
  }
}
