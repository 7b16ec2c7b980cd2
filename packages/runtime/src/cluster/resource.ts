import {
  formatSelector,
  isApiError,
  isSameKind,
  isTerminating,
  keyOf,
  type Kind,
  type ObjectRef,
  type ObjectWrite,
  type Stored,
} from "@keelson/core";
import { Cache, type CacheScope, type CacheSource } from "./cache.ts";
import type { Written } from "./list-set.ts";
import { type FeedSource, ReadTracker } from "./read-tracker.ts";

/** A replaced object answers a guarded apply with 422 on its uid. */
export function isConflict(error: unknown): boolean {
  return (
    isApiError(error, 409) ||
    (isApiError(error, 422) && error.causes.some(({ field }) => field === "metadata.uid"))
  );
}

/** Whether a write that failed so may have landed all the same. */
export function mayHaveLanded(error: unknown): boolean {
  return !isApiError(error) || (error.code >= 500 && !error.blamesRequest);
}

/** The response to removing the last finalizer still shows the object. */
function isFinalized({ metadata }: Stored): boolean {
  return isTerminating({ metadata }) && !metadata.finalizers?.length && !metadata.deletionGracePeriodSeconds;
}

/** The caches and tracked reads of one resource, in all its versions. It keeps them in step with our own requests. */
export class Resource {
  readonly #source: CacheSource & FeedSource;
  #caches: readonly Cache[] = [];
  readonly #users = new Map<Cache, number>();
  readonly #trackers: ReadTracker[] = [];

  constructor(source: CacheSource & FeedSource) {
    this.#source = source;
  }

  cache(given: CacheScope, signal?: AbortSignal, oldest?: Record<string, string>): Cache {
    signal?.throwIfAborted();
    const { kind, namespace, name, metadataOnly = false, keeps, keeper, admits, optional } = given;
    const labelSelector = formatSelector(given.labelSelector ?? "");
    const cache =
      this.#caches.find(
        ({ scope }) =>
          isSameKind(scope.kind, kind) &&
          scope.namespace === namespace &&
          scope.name === name &&
          (scope.keeper ?? scope.keeps) === (keeper ?? keeps) &&
          scope.admits === admits &&
          scope.optional === optional &&
          scope.metadataOnly === metadataOnly &&
          scope.labelSelector === labelSelector,
      ) ??
      this.#open(
        { kind, namespace, name, metadataOnly, labelSelector, keeps, keeper, admits, optional },
        oldest,
      );
    this.#countUser(cache, 1);
    signal?.addEventListener("abort", () => this.#countUser(cache, -1));
    return cache;
  }

  get caches(): readonly Cache[] {
    return this.#caches;
  }

  /** Closes every cache, whoever uses it. They share informers, so only then is the next one sure to list afresh. */
  dropCaches(): void {
    for (const cache of this.#caches) cache.close();
    this.#caches = [];
    this.#users.clear();
  }

  tracker(kind: Kind): ReadTracker {
    let tracker = this.#trackers.find((each) => isSameKind(each.kind, kind));
    if (!tracker) this.#trackers.push((tracker = new ReadTracker(kind, this.#source)));
    return tracker;
  }

  /** What a cache knows for certain, if one does. Absence from a cache with a selector or a filter proves nothing. */
  peek(kind: Kind, ref: ObjectRef): { object: Stored | undefined } | undefined {
    for (const cache of this.#caches) {
      const { scope } = cache;
      if (scope.metadataOnly || !isSameKind(scope.kind, kind) || !cache.follows(ref) || cache.isUnsure(ref))
        continue;
      const object = cache.get(ref);
      if (object || !(scope.labelSelector || scope.keeps || scope.admits)) return { object };
    }
    return undefined;
  }

  /** Brings the caches up to what `read` gets from the server. */
  async noteRead(
    kind: Kind,
    ref: ObjectRef,
    read: () => Promise<Stored | undefined>,
  ): Promise<Stored | undefined> {
    const endings = this.#caches.map((cache) => cache.beginRead(ref));
    const object = await read();
    for (const end of endings) end(object);
    if (!object) return undefined;
    this.#noteSeen(kind, object);
    for (const tracker of this.#trackers) tracker.noteExists(ref, keyOf(ref));
    return object;
  }

  /** `stored` is the answer, if that is the object. A delete may have none, and `scale` answers with another kind. */
  noteWritten(write: ObjectWrite, stored: Stored | undefined): void {
    const uid = write.verb === "delete" ? write.options.preconditions?.uid : undefined;
    if (stored) {
      this.#noteSeen(write.kind, stored);
      if (isFinalized(stored)) this.#noteGone(stored.metadata, stored.metadata.uid);
      else this.#invalidate(stored.metadata, stored);
    } else if (write.verb === "delete" && uid) this.#noteGone(scoped(write, write.ref.name), uid);
    else this.#noteUnsure(write);
  }

  noteFailed(write: ObjectWrite, error: unknown): void {
    if (mayHaveLanded(error) || isConflict(error) || isApiError(error, 404)) this.#noteUnsure(write);
  }

  async refresh(): Promise<void> {
    for (const tracker of this.#trackers) tracker.distrust();
    await Promise.all(this.#caches.map((cache) => cache.refresh(this.#source.signal)));
  }

  evict(): void {
    for (const cache of this.#caches) cache.evict();
  }

  async whenStopped(): Promise<void> {
    await Promise.all(this.#trackers.map((tracker) => tracker.whenStopped()));
  }

  #open(scope: CacheScope, oldest: Record<string, string> | undefined): Cache {
    const cache = new Cache(scope, this.#source, oldest);
    // Some objects are read from here, and not through the tracker's own watch.
    cache.subscribe((event) => {
      for (const tracker of this.#trackers) tracker.notifyObject(event);
    });
    this.#caches = [...this.#caches, cache];
    return cache;
  }

  #countUser(cache: Cache, change: 1 | -1): void {
    const users = (this.#users.get(cache) ?? 0) + change;
    if (users > 0) return void this.#users.set(cache, users);
    this.#users.delete(cache);
    this.#caches = this.#caches.filter((other) => other !== cache);
    cache.close();
    // Whoever read from it must read again, and so start a watch of their own.
    if (!cache.scope.metadataOnly) for (const tracker of this.#trackers) tracker.outdate(cache.scope);
  }

  #noteSeen(kind: Kind, object: Stored): void {
    for (const cache of this.#caches) {
      if (isSameKind(cache.scope.kind, kind)) cache.noteSeen(object);
      else cache.noteUnsure(object.metadata);
    }
  }

  #noteGone(ref: ObjectRef, uid: string): void {
    for (const cache of this.#caches) cache.noteGone(ref, uid);
    this.#invalidate(ref, "gone");
  }

  /** The next read of the written object is live. */
  #noteUnsure(write: ObjectWrite): void {
    if (!write.ref.name) return;
    const ref = scoped(write, write.ref.name);
    for (const cache of this.#caches) cache.noteUnsure(ref);
    this.#invalidate(ref, "unknown");
  }

  #invalidate(ref: ObjectRef, written: Written): void {
    for (const tracker of this.#trackers) tracker.invalidate(ref, written);
  }
}

function scoped({ kind, ref }: ObjectWrite, name: string): ObjectRef {
  return kind.namespaced ? { name, namespace: ref.namespace } : { name };
}
