import {
  compareResourceVersions,
  groupOf,
  keyOf,
  type ObjectRef,
  type Trigger,
  type WatchEvent,
} from "@keelson/core";
import type { Change, Dependency, Dependent } from "../cache/dependency.ts";
import type { ControlLoop } from "../loop/control-loop.ts";

export type ChangeSource = "self" | "child" | "read" | "watch";

interface LogMemory {
  generation: number | undefined;
  once: Set<string>;
  progress?: { message: string; at: number };
}

/** Names an object among all kinds, the same in every API version. */
export function objectId(type: { apiVersion: string; kind: string }, ref: ObjectRef): string {
  return `${type.kind}.${groupOf(type)}/${keyOf(ref)}`;
}

/** What a controller remembers of one object between passes. Dropped with the object. */
export class ObjectState implements Dependent {
  readonly key: string;
  readonly uid: string;
  hasRun = false;
  lastWatchEvent: WatchEvent | undefined;
  /** By child: the digest of an apply and of what the server made of it, where the two differ. */
  normalised: Map<string, string> | undefined;
  readonly #loop: ControlLoop;
  #dependencies: ReadonlySet<Dependency> | undefined;
  /** By object: the version of our latest guarded write. Changes up to it hold no news. */
  #written: Map<string, string> | undefined;
  /** Changes that arrive during a pass wait for its end, since an echo can beat the response. */
  #deferred: [ChangeSource, Change][] | undefined;
  #logMemory: LogMemory | undefined;
  #released = false;

  constructor(key: string, uid: string, loop: ControlLoop) {
    this.key = key;
    this.uid = uid;
    this.#loop = loop;
  }

  onChange(source: ChangeSource, change: Change): void {
    if (this.#released) return;
    if (this.#deferred) this.#deferred.push([source, change]);
    else if (!this.#isEcho(change)) this.#loop.enqueue(this.key, triggerFor(source, change));
  }

  onReadChanged(change: Change | undefined): void {
    if (change) this.onChange("read", change);
    else if (!this.#released) this.#loop.enqueue(this.key, { type: "resync" });
  }

  beginPass(): void {
    this.#deferred = [];
    this.#written = undefined;
  }

  noteGuardedWrite(id: string, resourceVersion: string): void {
    (this.#written ??= new Map()).set(id, resourceVersion);
  }

  /** Keeps only the dependencies of this pass. */
  endPass(dependencies: ReadonlySet<Dependency> | undefined): void {
    for (const old of this.#dependencies ?? []) if (!dependencies?.has(old)) old.release(this);
    this.#dependencies = dependencies;
    this.hasRun = true;
    const deferred = this.#deferred ?? [];
    this.#deferred = undefined;
    if (this.#released) this.release();
    for (const [source, change] of deferred) this.onChange(source, change);
  }

  release(): void {
    this.#released = true;
    for (const dependency of this.#dependencies ?? []) dependency.release(this);
    this.#dependencies = undefined;
  }

  logMemory(generation: number | undefined): LogMemory {
    if (!this.#logMemory || this.#logMemory.generation !== generation) {
      this.#logMemory = { generation, once: new Set() };
    }
    return this.#logMemory;
  }

  #isEcho({ type, object }: Change): boolean {
    // A delete found by a relist carries an old version, so deletes are never taken for echoes.
    const written = type === "deleted" ? undefined : this.#written?.get(objectId(object, object.metadata));
    return written !== undefined && compareResourceVersions(object.metadata.resourceVersion, written) <= 0;
  }
}

function triggerFor(type: ChangeSource, change: Change): Trigger {
  return { type, change: change.type, kind: change.object.kind, key: keyOf(change.object.metadata) };
}
