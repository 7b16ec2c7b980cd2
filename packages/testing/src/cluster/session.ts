import {
  type Client,
  type ClientWrite,
  ConfigurationError,
  type Duration,
  type Kind,
  type Stored,
  systemClock,
  toMilliseconds,
} from "@keelson/core";
import { InterceptedClient, sendWrite } from "@keelson/core/internal";
import { installObjects } from "@keelson/operator/internal";
import type { Interceptor, Observation, Observer } from "@keelson/runtime";
import { finalizersIn, loggerInto } from "@keelson/runtime/internal";
import { simulateWorkloads, type WorkloadOptions, type WorkloadSimulator } from "../workloads/simulator.ts";
import { needsLocalControlPlane } from "./existing-host.ts";
import type { Installation, TestedOperator } from "./installation.ts";
import { Inventory } from "./inventory.ts";
import { OperatorUnderTest } from "./operator-under-test.ts";
import { type Site, unregister, whenRegistered } from "./registrations.ts";
import { SkippingClock } from "./skipping-clock.ts";
import { isIncidental, labelOf, Timeline } from "./timeline.ts";
import { NotSettledError, onceTrusted, waitUntil } from "./wait.ts";
import type { Delivery } from "./watched-client.ts";

/** What a test or an explorer's step works with. */
export interface TestContext {
  /** The administrator's. */
  readonly client: Client;
  /** New for this test. The operator watches only this one, unless `allNamespaces` is set. */
  readonly namespace: string;
  /** Resolves once caches have caught up, queues are idle and garbage is collected. */
  settle(): Promise<void>;
  /** Moves the operator's clock on, runs the reconciles that have become due, and settles. */
  passTime(duration: Duration): Promise<void>;
  /** Stops the operator as a crash would, and starts it again. */
  restart(): Promise<void>;
  /** Plays kubelet and workload controllers in the namespace until the test ends. `settle` waits for it. */
  simulateWorkloads(options?: Omit<WorkloadOptions, "namespace">): WorkloadSimulator;
  /** The reconciles, writes and effects so far. */
  readonly timeline: readonly string[];
}

export interface SessionOptions {
  /** Values for the operator's `config`. */
  config?: Record<string, unknown>;
  /** Used in place of the operator's `setup`. */
  services?: unknown;
  /** Let the operator watch every namespace, and so also see what earlier tests left. Default: false. */
  allNamespaces?: boolean;
  /** How long `settle` may take. Default: 45 s. */
  timeout?: Duration;
  /** For the explorer: on the operator's clock, how long a poller must change nothing to have settled. Default: 5 minutes. */
  quietTime?: Duration;
}

/** Where the explorer stands between an operator and the cluster. */
export interface Injector extends Delivery {
  /** Whether a kind's caches are being held back. */
  readonly isHeld: (kind: Kind) => boolean;
  readonly intercept: Interceptor;
}

interface SessionParts extends SessionOptions {
  operator: TestedOperator;
  installation: Installation;
  admin: Client;
  namespace: string;
  hasNodes: boolean;
}

/** Delayed reconciles are brought forward, round after round. A poller or a failing object never stops having one. */
const MOST_ROUNDS = 10;
const QUIET_ROUNDS = 2;

/** A write that has landed, unless it left the object's version as it was. */
function isChange(seen: Observation): boolean {
  if (seen.type !== "wrote" || "error" in seen || !("ref" in seen.write) || isIncidental(seen.write))
    return false;
  const before = "body" in seen.write && seen.write.body.metadata.resourceVersion;
  return !before || before !== (seen.answer as Stored).metadata.resourceVersion;
}

/** An operator running against one namespace of a test cluster. */
export class Session {
  readonly timeline: Timeline;
  readonly context: TestContext;
  readonly inventory: Inventory;
  /** Set it before `start`. */
  injector: Injector | undefined;
  /** Hears what the timeline hears. */
  observer: Observer | undefined;
  /** Counts what keeps `settle` from taking a pause for the end: the operator's writes, restarts and faults. */
  changes = 0;
  readonly #parts: SessionParts;
  readonly #simulators: WorkloadSimulator[] = [];
  readonly #timeout: number;
  readonly #quietTime: number;
  readonly #clock = new SkippingClock();
  #operator: OperatorUnderTest | undefined;
  #started: Promise<void> = Promise.resolve();
  #isDown = false;

  constructor(parts: SessionParts) {
    const { admin, namespace, operator, timeout = "45s", quietTime = "5m" } = parts;
    this.#parts = parts;
    this.#timeout = toMilliseconds(timeout);
    this.#quietTime = toMilliseconds(quietTime);
    this.timeline = new Timeline(namespace);
    const declared = operator.controllers.flatMap(({ kinds }) => kinds);
    this.inventory = new Inventory(admin, namespace, declared);
    this.context = {
      client: new InterceptedClient(admin, { write: (write, inner) => this.#writeAsTest(write, inner) }),
      namespace,
      timeline: this.timeline.lines,
      settle: () => this.settle(),
      passTime: (duration) => this.#passTime(duration),
      restart: () => this.restart(),
      simulateWorkloads: (options) => {
        if (parts.hasNodes)
          throw needsLocalControlPlane("`simulateWorkloads` would fight an existing cluster's controllers");
        const simulator = simulateWorkloads(admin, { ...options, namespace });
        this.#simulators.push(simulator);
        return simulator;
      },
    };
  }

  async start(): Promise<void> {
    const { admin, installation } = this.#parts;
    await installObjects(admin, installation.registrations);
    await this.restart();
    if (installation.registrations.length > 0)
      await whenRegistered(this.#site, systemClock.monotonic() + this.#timeout);
  }

  /** Whether the cluster is an existing one, whose controllers hold real things such as volumes. */
  get hasNodes(): boolean {
    return this.#parts.hasNodes;
  }

  /** On an existing cluster, another program's finalizer may stand for something real, and must take its course. */
  readonly mustRun = (finalizer: string): boolean =>
    this.hasNodes && !finalizersIn(this.#parts.operator).some(({ name }) => name === finalizer);

  /** Whether it has crashed, and waits for `restart`. */
  get isDown(): boolean {
    return this.#isDown;
  }

  /** Stops the operator until `restart`. Meanwhile `settle` waits only for the cluster. */
  crash(): void {
    this.changes++;
    this.#isDown = true;
    this.#started = Promise.all([this.#operator?.kill(), this.#started]).then(() => {});
    this.#started.catch(() => {});
  }

  /** Until `restart` the operator writes nothing, though it still serves its webhooks. */
  freeze(): void {
    if (this.#operator) this.#operator.isAlive = false;
  }

  restart(): Promise<void> {
    this.changes++;
    this.#isDown = false;
    this.#started = Promise.all([this.#operator?.kill(), this.#started]).then(async () => {
      await this.#operator?.kill();
      const operator = (this.#operator = this.#startOperator());
      await this.within(operator.running.ready, "The operator did not become ready").catch(
        (error: unknown) => {
          // One controller may write before another is ready. A start that a crash then cuts short has not failed.
          if (operator.isAlive) throw error;
        },
      );
    });
    // A crash starts this in the background, and the next `settle` reports its failure.
    this.#started.catch(() => {});
    return this.#started;
  }

  /** With `requeues`, time passes for the reconciles that `requeueAfter` put off, until they change nothing. */
  async settle({ requeues = false }: { requeues?: boolean } = {}): Promise<void> {
    const deadline = systemClock.monotonic() + this.#timeout;
    for (let round = 0, quiet = 0; ; round++) {
      const before = this.changes;
      await waitUntil(() => this.#isIdle(), deadline, "The operator did not settle in time");
      if (this.#isDown) return;
      quiet = round > 0 && this.changes === before ? quiet + 1 : 0;
      if (quiet === QUIET_ROUNDS || round === MOST_ROUNDS || !this.#operator) return;
      // The last look comes late, for a poller that waits for a deadline.
      const isLast = quiet === QUIET_ROUNDS - 1 || round === MOST_ROUNDS - 1;
      if (requeues) this.#skipToTimers(this.#operator, isLast ? this.#quietTime : 0);
      if (!this.#operator.hurry()) return;
    }
  }

  async stop(): Promise<void> {
    await this.#started.catch(() => {});
    const killed = this.#operator?.kill().catch(() => {});
    await Promise.all([killed, ...this.#simulators.map((simulator) => simulator.stop())]);
    if (this.#parts.operator.webhooks) await unregister(this.#site);
  }

  /** Fails with `message` if the work outlasts the time limit. */
  within<T>(work: Promise<T>, message: string): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = systemClock.setTimer(this.#timeout, () => reject(new NotSettledError(message)));
      void work.then(resolve, reject).finally(() => timer.cancel());
    });
  }

  get #site(): Site {
    const { admin, installation, namespace } = this.#parts;
    return { admin, namespace, address: installation.webhookAddress };
  }

  #skipToTimers({ dueTimes }: OperatorUnderTest, atLeast: number): void {
    const clock = this.#clock;
    const { horizon } = clock;
    const reachable = dueTimes.filter((due) => due < horizon);
    if (reachable.length > 0)
      clock.skipTo(Math.min(horizon, Math.max(clock.monotonic() + atLeast, ...reachable)));
  }

  async #passTime(duration: Duration): Promise<void> {
    await this.settle();
    const until = this.#clock.monotonic() + toMilliseconds(duration);
    if (until > this.#clock.horizon)
      throw new ConfigurationError(
        "At most 100 days can pass in one test: shorten what the operator waits for",
      );
    this.timeline.add(`test: ${duration}${typeof duration === "number" ? " ms" : ""} pass`);
    this.#clock.skipTo(until);
    await this.settle();
  }

  #startOperator(): OperatorUnderTest {
    const { operator, admin, installation, allNamespaces, config, services } = this.#parts;
    const { client, connection, namespace, webhookAddress } = installation;
    const observe = (seen: Observation): void => {
      this.timeline.observe(seen);
      this.observer?.(seen);
      if (isChange(seen)) this.changes++;
      if (seen.type === "ensuring") this.inventory.noteEnsured(seen.kind, seen.ref);
    };
    const inject: Interceptor = (write, next, origin) =>
      this.injector && !isIncidental(write) ? this.injector.intercept(write, next, origin) : next(write);
    const watchNamespaces = allNamespaces ? [] : [this.context.namespace];
    const webhooks = { webhookUrl: `https://${webhookAddress}`, webhookBindAddress: webhookAddress };
    // What webhooks and `setup` log joins the stream.
    const logger = loggerInto((seen) => this.#operator?.isAlive && observe(seen));
    const options = {
      ...webhooks,
      client,
      clock: this.#clock,
      connection,
      config,
      services,
      namespace,
      watchNamespaces,
      observe,
      logger,
    };
    return new OperatorUnderTest(operator, admin, { ...options, interceptors: [inject] }, this.injector);
  }

  async #writeAsTest(write: ClientWrite, admin: Client): Promise<unknown> {
    // A restarting operator's webhooks would refuse the request.
    await this.#started;
    if (write.verb === "request") return sendWrite(admin, write);
    const { verb, kind, ref } = write;
    const { name = "" } = ref;
    this.timeline.add(`test: ${labelOf(write)} ${name}`);
    const existed = verb === "apply" && name && (await admin.get(kind, { ...ref, name }));
    const result = await onceTrusted(() => sendWrite(admin, write));
    const isCreation = verb === "create" || (verb === "apply" && !existed);
    if (!kind.kind.endsWith("Review"))
      this.inventory.noteWrite(kind, isCreation ? (result as Stored).metadata.uid : undefined);
    const uid = (result as Stored | undefined)?.metadata?.uid;
    if (uid) this.inventory.uidsWrittenByTest.add(uid);
    return result;
  }

  /** True only if the operator made no change while all of this was being checked. */
  async #isIdle(): Promise<boolean> {
    await this.#started;
    if (this.timeline.hotLoop)
      throw new NotSettledError(`The operator does not settle. ${this.timeline.hotLoop}`);
    const [operator, before] = [this.#operator, this.changes];
    const isDown = this.#isDown;
    if (!operator || !(isDown || operator.isIdle)) return false;
    // These two move objects by themselves, so the operator is asked last.
    for (const simulator of this.#simulators) if (!(await simulator.isSettled())) return false;
    if (await this.inventory.awaitsCollection()) return false;
    if (isDown) return true;
    const except = this.injector?.isHeld;
    const isSettled = await operator.isSettled({ ignoreRetries: true, except }).catch((error: unknown) => {
      if (this.changes === before) throw error;
      return false;
    });
    return isSettled && this.changes === before;
  }
}
