import {
  type Client,
  type ContextListOptions,
  type Duration,
  formatSelector,
  isSameKind,
  isTerminating,
  keyOf,
  type Kind,
  type KubeObject,
  type ObjectRef,
  type ObjectWrite,
  type ReadOptions,
  type ReconcileLogger,
  Redactor,
  type Reference,
  type Result,
  type Stored,
  TerminalError,
  Turns,
  waiting,
} from "@keelson/core";
import { bodyOf, objectId, statusOf } from "@keelson/core/internal";
import { type ClientOrigin, FrozenClient } from "../cluster/origin-client.ts";
import { type Attempt, StaleReadError } from "../loop/attempt.ts";
import { LONGEST_MESSAGE, toReason, truncate } from "../observe/failure.ts";
import { traceWaiting } from "../observe/traces.ts";
import { Calls } from "./calls.ts";
import { isChildOf } from "./children/ownership.ts";
import type { Environment } from "./environment.ts";
import { createReconcileLogger } from "./logger.ts";
import type { ObjectState } from "./object-state.ts";
import { Seen } from "./seen.ts";

class ReconcileEndedError extends Error {
  override readonly name: string = "ReconcileEndedError";

  constructor() {
    super("The reconcile has already returned: await every call on its context");
  }
}

/** Ends a reconcile as if it had returned `waiting`. */
export class WaitingError extends Error {
  override readonly name: string = "WaitingError";
  readonly result: Result;

  constructor(reason: string, message: string, recheckAfter?: Duration) {
    super(message);
    this.result = waiting(reason, message, { recheckAfter });
  }
}

/** One reconcile of one object: what it has seen, and whether it may go on. Its writes come from here. */
export class Reconciliation implements ClientOrigin {
  readonly environment: Environment;
  readonly state: ObjectState;
  readonly attempt: Attempt;
  readonly controller: string;
  readonly key: string;
  readonly fieldManager: string;
  readonly redactor: Redactor;
  readonly calls: Calls = new Calls();
  /** The stored object, kept up with this reconcile's own writes. */
  object: Stored;
  /** Nothing suggests an earlier reconcile, so a child that the cache lacks is probably absent. */
  readonly isFirstEver: boolean;
  /** By object: the state that the author's code saw, which guards any write to it. */
  readonly seen: Seen = new Seen();
  /** Set once it must start again, even if the author's code catches the error. */
  stale: StaleReadError | undefined;
  hasEnded = false;
  /** Of the spec that the author's code was given. */
  readonly #generation: number | undefined;
  #client: Client | undefined;
  #log: ReconcileLogger | undefined;
  #turns: Turns | undefined;
  #confirmation: Promise<void> | undefined;

  constructor(environment: Environment, state: ObjectState, object: Stored, attempt: Attempt) {
    this.environment = environment;
    this.state = state;
    this.object = object;
    this.#generation = object.metadata.generation;
    this.attempt = attempt;
    this.controller = environment.name;
    this.key = state.key;
    this.fieldManager = environment.fieldManager;
    const status = statusOf(object);
    this.isFirstEver = !state.hasRun && !status?.observedGeneration && !status?.conditions;
    this.redactor = new Redactor(
      [object.metadata.name, object.metadata.namespace],
      environment.host.redactorMemo,
    );
    this.redactor.observe(environment.kind, object);
  }

  get signal(): AbortSignal {
    return this.attempt.signal;
  }

  get client(): Client {
    return (this.#client ??= new FrozenClient(this.environment.host.cluster, this));
  }

  get log(): ReconcileLogger {
    const { controller, state } = this;
    return (this.#log ??= createReconcileLogger(
      this.environment.host,
      { controller, object: this.key },
      this.redactor,
      () => {
        const { generation } = this.object.metadata;
        if (!state.logMemory || state.logMemory.generation !== generation)
          state.logMemory = { generation, once: new Set() };
        return state.logMemory;
      },
    ));
  }

  checkActive(): void {
    if (this.attempt.cancelled) throw this.attempt.cancelled;
    if (this.hasEnded) throw new ReconcileEndedError();
  }

  /** Throws if it was cancelled, has ended or must start again. */
  check(): void {
    this.checkActive();
    if (this.stale) throw this.stale;
  }

  restart(why: string): never {
    throw (this.stale ??= new StaleReadError(why));
  }

  observe(type: { apiVersion: string; kind: string }, object: KubeObject): void {
    this.redactor.observe(type, object);
  }

  resolve(kind: Kind, reference: Reference | Partial<ObjectRef>): ObjectRef {
    const { name, namespace }: Partial<ObjectRef> =
      typeof reference === "string" ? { name: reference } : reference;
    if (!name)
      throw new TerminalError(`A ${kind.kind} needs a name, but got an empty one`, { reason: "InvalidName" });
    if (!kind.namespaced) return { name };
    const resolved = namespace || this.object.metadata.namespace;
    if (resolved) return { name, namespace: resolved };
    throw new TerminalError(
      `Give a namespace for ${kind.kind} "${name}": a ${this.object.kind} has none to default to`,
    );
  }

  isSelf(kind: Kind, ref: ObjectRef): boolean {
    const { name, namespace } = this.object.metadata;
    return ref.name === name && ref.namespace === namespace && isSameKind(kind, this.environment.kind);
  }

  /** Reads an object so that its next change reconciles this one. */
  async get(kind: Kind, ref: ObjectRef, options?: ReadOptions): Promise<Stored | undefined> {
    this.#noteRead(kind, keyOf(ref));
    const object = await this.environment.host.cluster.get(kind, ref, this.state, options);
    this.#remember(kind, ref, object);
    return object;
  }

  has(kind: Kind): Promise<boolean> {
    this.checkActive();
    return this.environment.host.cluster.has(kind, this.state);
  }

  async list(kind: Kind, { allNamespaces, ...options }: ContextListOptions = {}): Promise<Stored[]> {
    const namespace = allNamespaces ? undefined : (options.namespace ?? this.object.metadata.namespace);
    this.#noteRead(
      kind,
      `${(kind.namespaced && namespace) || "*"}/${formatSelector(options.labelSelector ?? "") || "*"}`,
    );
    const objects = await this.environment.host.cluster.list(kind, this.state, { ...options, namespace });
    this.seen.addList(kind, objects);
    for (const object of objects) this.redactor.observe(kind, object);
    return objects;
  }

  /** Records a write that was guarded by the version this reconcile saw, so that its event starts no other. */
  noteGuardedWrite(kind: Kind, written: Stored): void {
    const id = objectId(kind, written.metadata);
    if (this.seen.has(id)) this.seen.set(id, written);
    if (this.isSelf(kind, written.metadata)) {
      this.object = written;
      // A new spec needs a reconcile of its own. A later write, such as the status, must not hide its event either.
      if (written.metadata.generation !== this.#generation) return;
    }
    this.state.noteKnown(kind, written.metadata, written.metadata.resourceVersion);
  }

  onStored(write: ObjectWrite, stored: Stored): void {
    this.countWrite(write.kind, stored, bodyOf(write) ?? {});
  }

  noteWaiting(result: { reason: string; message: string }): void {
    const { controller, key, redactor } = this;
    const reason = toReason(redactor.scrubReason(result.reason));
    const message = truncate(redactor.scrub(result.message), LONGEST_MESSAGE);
    this.environment.host.observe({ type: "waiting", controller, key, reason, message });
    traceWaiting({ reason, message });
  }

  /** Counts towards a hot loop. */
  countWrite(kind: Kind, written: Stored, body: KubeObject): void {
    if (!this.state.hasRun) return;
    const { name, namespace, resourceVersion } = written.metadata;
    const ref = { name, namespace };
    const ownTarget = statusOf(body) ? "status" : "self";
    const target = this.isSelf(kind, ref) ? ownTarget : isChildOf(written, this.object) ? "child" : "other";
    const write = { id: objectId(kind, ref), kind, ref, resourceVersion, body, target } as const;
    this.state.hotLoop.count(write, this.environment.host.clock.monotonic());
  }

  /** Orders this reconcile's writes to one object. Two guarded by the same version would conflict for ever. */
  inTurn<T>(id: string, write: () => Promise<T>): Promise<T> {
    return (this.#turns ??= new Turns()).take(id, write);
  }

  /** Starts again unless a live read shows the same parent with the same spec. */
  confirmParent({ again }: { again: boolean }): Promise<void> {
    if (again) this.#confirmation = undefined;
    return (this.#confirmation ??= this.#readParent());
  }

  async #readParent(): Promise<void> {
    const live = await this.client.get(this.environment.kind, this.object.metadata);
    const { uid, generation, resourceVersion } = this.object.metadata;
    const isSame =
      live?.metadata.uid === uid &&
      isTerminating(live) === isTerminating(this.object) &&
      (generation === undefined
        ? live.metadata.resourceVersion === resourceVersion
        : live.metadata.generation === generation);
    if (!isSame) this.restart(`The ${this.object.kind} changed during the reconcile`);
  }

  #noteRead(kind: Kind, target: string): void {
    this.checkActive();
    this.environment.host.observe({ type: "read", controller: this.controller, key: this.key, kind, target });
  }

  #remember(kind: Kind, ref: ObjectRef, object: Stored | undefined): void {
    this.seen.set(objectId(kind, ref), object);
    if (object) this.redactor.observe(kind, object);
  }
}
