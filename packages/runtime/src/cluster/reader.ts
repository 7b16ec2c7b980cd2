import { type Clock, keyOf, type Kind, type ObjectRef, type Trigger } from "@keelson/core";
import { objectId } from "@keelson/core/internal";
import { type Change, type Dependency, type Dependent, isNewer } from "./dependency.ts";

/** How a change reached a reader: as its own object, a child, something that it read, or an explicit watch. */
export type Route = "self" | "child" | "read" | "watch";

/** Why a reader's key is enqueued. */
export function triggerOf(route: Route, change: Change | undefined): Trigger {
  if (!change) return { type: "resync" };
  return { type: route, change: change.type, kind: change.object.kind, key: keyOf(change.object.metadata) };
}

/** A later event of our own write only costs a reconcile, and versions start over when etcd is restored. */
const OWN_WRITE_PATIENCE = 30_000;

/**
 * What the reconciles of one key have read and written, and so which changes are news to it.
 *
 * Guarantees: every change to what the latest reconcile read reaches `onNews`, but for the events of its own guarded
 * writes. Nothing does between `begin` and `end`.
 */
export abstract class Reader implements Dependent {
  readonly #clock: Clock;
  #dependencies: Set<Dependency> | undefined;
  #earlierDependencies: Set<Dependency> | undefined;
  /** By object: the version of our latest guarded write. Changes up to it hold no news. */
  #written: Map<string, string> | undefined;
  #writtenAt = 0;
  /** Changes that arrive during a reconcile wait for its end, since a write's event can beat its response. */
  #deferred: [Route, Change][] | undefined;
  #isReleased = false;
  #isAtStart = true;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Without a change, anything that it read may have changed. */
  protected abstract onNews(route: Route, change: Change | undefined): void;

  /** Whether all that it knows comes from the caches' first lists: it has had no news, and ended no reconcile. */
  get isAtStart(): boolean {
    return this.#isAtStart;
  }

  hear(route: Route, change: Change | undefined): void {
    if (this.#isReleased) return;
    if (change && this.#deferred) this.#deferred.push([route, change]);
    else if (!change || !this.#isOwnWrite(change)) {
      this.#isAtStart = false;
      this.onNews(route, change);
    }
  }

  begin(): void {
    this.#deferred = [];
    this.#earlierDependencies = this.#dependencies;
    this.#dependencies = undefined;
  }

  /** True the first time in a reconcile. */
  dependOn(dependency: Dependency): boolean {
    this.#dependencies ??= new Set();
    return this.#dependencies.size < this.#dependencies.add(dependency).size;
  }

  /** For a version that the reconcile read for itself, or made by a write that was guarded by the one it saw. */
  noteKnown(kind: Kind, ref: ObjectRef, resourceVersion: string): void {
    const now = this.#clock.monotonic();
    if (!this.#written || now - this.#writtenAt > OWN_WRITE_PATIENCE) this.#written = new Map();
    this.#written.set(objectId(kind, ref), resourceVersion);
    this.#writtenAt = now;
  }

  /** Keeps only the dependencies of this reconcile. */
  end(): void {
    this.#isAtStart = false;
    for (const old of this.#earlierDependencies ?? []) if (!this.#dependencies?.has(old)) old.release(this);
    const deferred = this.#deferred ?? [];
    this.#earlierDependencies = this.#deferred = undefined;
    if (this.#isReleased) this.release();
    for (const [route, change] of deferred) this.hear(route, change);
  }

  release(): void {
    this.#isReleased = true;
    for (const dependency of this.#dependencies ?? []) dependency.release(this);
    this.#dependencies = undefined;
  }

  #isOwnWrite(change: Change): boolean {
    if (this.#written && this.#clock.monotonic() - this.#writtenAt > OWN_WRITE_PATIENCE)
      this.#written = undefined;
    if (!this.#written) return false;
    const id = objectId(change.object, change.object.metadata);
    // A delete found by a relist carries an old version, so deletes are always news.
    if (change.type === "deleted") this.#written.delete(id);
    const version = this.#written.get(id);
    return version !== undefined && !isNewer(change, version);
  }
}
