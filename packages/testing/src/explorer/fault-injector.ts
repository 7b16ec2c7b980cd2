import {
  ApiError,
  type Client,
  ConnectionError,
  type Kind,
  type KubeObject,
  type ListOptions,
  type ObjectWrite,
  sleep,
  type Stored,
  systemClock,
} from "@keelson/core";
import { resourceOf, whenAborted } from "@keelson/core/internal";
import type { Interceptor } from "@keelson/runtime";
import { labelOf } from "../cluster/timeline.ts";
import type { Injector, Session } from "../cluster/session.ts";
import { type ActionFault, type Faults, type Perturbation, type Point, targetOf } from "./perturbation.ts";
import { draw } from "./random.ts";

/** Seeded delays of up to this many milliseconds vary how writes and events interleave. */
const LONGEST_JITTER = 4;

interface Hold {
  /** Undefined for every resource. */
  resource: string | undefined;
  /** Lists are answered as of this version. */
  version: string | undefined;
  /** Resolves to whether the held events are lost. */
  released: PromiseWithResolvers<boolean>;
}

function webhookFailure({ verb, kind }: ObjectWrite): ApiError {
  const serverMessage =
    'Internal error occurred: failed calling webhook "policy.example.com": connection refused';
  return new ApiError({
    code: 500,
    reason: "InternalError",
    verb,
    resource: resourceOf(kind),
    serverMessage,
  });
}

/** Injects one run's faults, and counts what the operator did. */
export class FaultInjector implements Injector {
  readonly points: Point[] = [];
  readonly watched = new Set<string>();
  /** By `created Kind` or `deleted Kind`: the uids. */
  readonly tallies = new Map<string, Set<string>>();
  /** By uid: the latest whole body that the operator sent. */
  readonly written = new Map<string, KubeObject>();
  readonly seed: number;
  step = 0;
  readonly #session: Session;
  readonly #faults: Faults;
  readonly #admin: Client;
  readonly #injected = new Set<Perturbation>();
  readonly #statusResources = new Set<string>();
  #pointsBeforeFault = Infinity;
  #hold: Hold | undefined;
  #outage: Extract<Perturbation, { type: "webhook-down" }> | undefined;

  constructor(session: Session, faults: Faults, admin: Client, seed: number) {
    this.#session = session;
    this.#faults = faults;
    this.#admin = admin;
    this.seed = seed;
  }

  get hasInjectedAll(): boolean {
    return this.#injected.size === this.#faults.length;
  }

  /** What the operator did after the first fault. */
  get recovery(): Point[] {
    return this.points.slice(this.#pointsBeforeFault);
  }

  /** Whether the operator is kept from doing its work. */
  get isHindering(): boolean {
    return this.isHolding || this.#outage !== undefined;
  }

  keepsStatusOf(kind: Kind): boolean {
    return this.#statusResources.has(resourceOf(kind));
  }

  noteFault(fault: Perturbation, what: string): void {
    this.#injected.add(fault);
    this.#pointsBeforeFault = Math.min(this.#pointsBeforeFault, this.points.length);
    this.#session.timeline.add(`! ${what}`);
    this.#session.changes++;
  }

  beginOutage(outage: Extract<Perturbation, { type: "webhook-down" }>): void {
    this.noteFault(outage, `a webhook for ${outage.target} goes down`);
    this.#outage = outage;
  }

  endOutage(): void {
    this.#outage = undefined;
  }

  readonly isHeld = (kind: Kind): boolean =>
    this.#hold !== undefined && (this.#hold.resource ?? resourceOf(kind)) === resourceOf(kind);

  get isHolding(): boolean {
    return this.#hold !== undefined;
  }

  hold(resource?: string, version?: string): void {
    this.#hold = { resource, version, released: Promise.withResolvers() };
  }

  /** With `lose`, watches that have held events get 410 in their place, and list again. */
  release({ lose }: { lose: boolean }): void {
    this.#hold?.released.resolve(lose);
    this.#hold = undefined;
  }

  listOptions(kind: Kind, options: ListOptions): ListOptions {
    this.watched.add(resourceOf(kind));
    return this.isHeld(kind) ? { ...options, resourceVersion: this.#hold?.version } : options;
  }

  async deliver(kind: Kind, signal: AbortSignal | undefined): Promise<void> {
    if (!this.#hold || !this.isHeld(kind)) return;
    const isLost = await Promise.race([
      this.#hold.released.promise,
      ...(signal ? [whenAborted(signal)] : []),
    ]);
    if (isLost)
      throw new ApiError({ code: 410, reason: "Expired", verb: "watch", resource: resourceOf(kind) });
  }

  readonly intercept: Interceptor = async (action, next) => {
    const label = labelOf(action);
    const write = "ref" in action ? action : undefined;
    if (write && this.#outage?.target === targetOf({ label })) throw webhookFailure(write);
    const { step } = this;
    const occurrence = 1 + this.points.filter((each) => each.step === step && each.label === label).length;
    this.points.push({ step, label, occurrence });
    const fault = this.#faultAt({ step, label, occurrence });
    if (this.seed !== 0) await sleep(systemClock, LONGEST_JITTER * draw(this.seed, step, label, occurrence));

    if (fault?.type === "crash-before") throw this.#crash(fault, `before ${label}`);
    if (fault?.type === "refuse") {
      this.noteFault(fault, `${label} is refused`);
      const details = { code: 503, reason: "ServiceUnavailable", verb: write?.verb ?? "" };
      throw write
        ? new ApiError({ ...details, resource: resourceOf(write.kind) })
        : new Error("The outside system is unavailable");
    }
    const result = await (write ? this.#tally(write, () => next(action)) : next(action));
    if (fault?.type === "crash-after") throw this.#crash(fault, `after ${label}`);
    if (fault?.type === "stay-down") {
      this.noteFault(fault, `crash after ${label}, and stay down through the next step`);
      this.#session.crash();
      throw new ConnectionError("The operator has crashed");
    }
    if (fault?.type === "lose-response") {
      this.noteFault(fault, `the response to ${label} is lost`);
      throw new ConnectionError("The response was lost");
    }
    return result;
  };

  /** The second waits for the first, whatever order a race gives their points. */
  #faultAt({ step, label, occurrence }: Point): ActionFault | undefined {
    const next = this.#faults[this.#injected.size];
    if (!next || !("label" in next)) return undefined;
    return next.step === step && next.label === label && next.occurrence === occurrence ? next : undefined;
  }

  #crash(fault: ActionFault, when: string): Error {
    this.noteFault(fault, `crash ${when}, and restart`);
    void this.#session.restart();
    return new ConnectionError("The operator has crashed");
  }

  async #tally<T>(write: ObjectWrite, perform: () => Promise<T>): Promise<T> {
    const { kind, ref } = write;
    const verb = write.verb === "create" && write.options.subresource === "eviction" ? "delete" : write.verb;
    const body = "body" in write ? write.body : undefined;
    const { name, namespace } = ref;
    // The answer to a delete or an apply does not say whether the object was there.
    const mustLook = name && (verb === "delete" || (verb === "apply" && !body?.metadata?.uid));
    const existing = mustLook ? await this.#admin.get(kind, { name, namespace }) : undefined;
    const result = await perform();
    const subresource = "subresource" in write.options && write.options.subresource;
    if (subresource === "status") this.#statusResources.add(resourceOf(kind));
    if (body && !subresource) this.written.set((result as Stored).metadata.uid, body);
    const isCreation = verb === "create" || (verb === "apply" && !existing && !body?.metadata?.uid);
    const uid = verb === "delete" ? existing?.metadata.uid : isCreation && (result as Stored).metadata.uid;
    const tally = `${verb === "delete" ? "deleted" : "created"} ${kind.kind}`;
    this.#session.inventory.noteWrite(kind, verb === "delete" ? undefined : uid || undefined);
    if (uid) this.tallies.set(tally, (this.tallies.get(tally) ?? new Set<string>()).add(uid));
    return result;
  }
}
