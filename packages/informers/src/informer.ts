import {
  isApiError,
  keyOf,
  type Kind,
  type ListOptions,
  type ObjectOf,
  type ObjectRef,
  type Runnable,
  type Stored,
  type WatchEvent,
} from "@keelson/core";
import { compareResourceVersions, resourceOf } from "@keelson/core/internal";
import { InformerStoppedError } from "./errors.ts";
import { type Listing, ListWatch, type ListWatchOptions } from "./list-watch.ts";
import { type IndexFunction, Store } from "./store.ts";
import { dropManagedFields, prepareForStore } from "./transform.ts";

export interface InformerOptions<K extends Kind = Kind> extends ListWatchOptions<K> {
  /** Applied to each object as it arrives, which it may mutate. Default: `dropManagedFields`. */
  transform?(this: void, object: ObjectOf<K>): ObjectOf<K>;
  indexes?: Record<string, IndexFunction<ObjectOf<K>>>;
}

/** Called synchronously, after the store has changed. */
export interface InformerHandler<T = Stored> {
  /** `initial` marks the objects of the first list, and those replayed to a late subscriber. */
  onEvent(event: WatchEvent<T>, initial: boolean): void;
  /** After each complete list and its events. A late subscriber gets one after its replay. */
  onListed?(): void;
  /** After each failed attempt. A late subscriber is told of the current failure. */
  onError?(error: unknown): void;
}

interface Subscription<T> {
  readonly handler: InformerHandler<T>;
  active: boolean;
}

/** When snapshots keep expiring before their last page, only a single request can finish. */
const PAGED_ATTEMPTS = 2;

function isSameVersion(a: Stored, b: Stored): boolean {
  return a.metadata.resourceVersion === b.metadata.resourceVersion && a.metadata.uid === b.metadata.uid;
}

/**
 * A cache of one kind in one scope. Guarantees: it only ever holds a state that the server had,
 * its objects are deep-frozen, and replaying a subscriber's events gives exactly its contents.
 */
export class Informer<K extends Kind = Kind> implements Runnable {
  readonly kind: K;
  readonly #options: InformerOptions<K>;
  readonly #listWatch: ListWatch<K>;
  readonly #store: Store<ObjectOf<K>>;
  readonly #syncWaiters = new Set<() => void>();
  /** Replaced, never mutated: one who subscribes during a delivery has had its events in the replay. */
  #subscriptions: readonly Subscription<ObjectOf<K>>[] = [];
  #hasSynced = false;
  #hasStopped = false;
  #expiredLists = 0;
  #hasAskedServerCache = false;

  constructor(options: InformerOptions<K>) {
    this.kind = options.kind;
    // The default transform would drop them anyway.
    this.#options =
      options.transform || options.takeManagedFields ? options : { ...options, takeManagedFields() {} };
    this.#listWatch = new ListWatch(this.#options, {
      list: (signal) =>
        this.#list(signal).catch((error: unknown) => {
          if (isApiError(error, 410)) this.#expiredLists++;
          throw error;
        }),
      change: (type, object) => this.#change(type === "DELETED", object),
      failed: (error) => this.#notify(this.#subscriptions, (handler) => handler.onError?.(error)),
    });
    this.#store = new Store(this.#listWatch.failureLog);
    for (const [name, valuesOf] of Object.entries(options.indexes ?? {})) this.addIndex(name, valuesOf);
  }

  get hasSynced(): boolean {
    return this.#hasSynced;
  }

  /** The current failure; `undefined` when healthy. */
  get error(): unknown {
    return this.#listWatch.error;
  }

  /** How far the store has got. Updated before handlers run. */
  get resourceVersion(): string | undefined {
    return this.#listWatch.resourceVersion;
  }

  get size(): number {
    return this.#store.objects.size;
  }

  /** Retries every failure until `signal` fires. An informer runs once. */
  async run(signal: AbortSignal): Promise<void> {
    await this.#listWatch.run(signal);
    this.#hasStopped = true;
    for (const wake of this.#syncWaiters) wake();
  }

  /** Waits for the first complete list. Rejects only when `signal` fires or the informer stops first. */
  async whenSynced(signal?: AbortSignal): Promise<void> {
    if (!this.#hasSynced && !this.#hasStopped && !signal?.aborted) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = (): void => resolve();
      this.#syncWaiters.add(wake);
      signal?.addEventListener("abort", wake);
      await promise;
      this.#syncWaiters.delete(wake);
      signal?.removeEventListener("abort", wake);
    }
    if (this.#hasSynced) return;
    signal?.throwIfAborted();
    throw new InformerStoppedError(resourceOf(this.kind), { cause: this.error });
  }

  /** For when `admits` has come to admit more. Resolves once a list that began after the call is in the store. */
  relist(): Promise<void> {
    return this.#listWatch.relist();
  }

  /** For when `admits` has come to admit less. What it now refuses is reported as deleted. */
  evict(): void {
    for (const [key, object] of this.#store.objects)
      if (this.#options.admits?.(object) === false) this.#leave(key, object.metadata.resourceVersion);
  }

  /** A key is `namespace/name`, or `name` for a cluster-scoped kind. */
  get(key: string | ObjectRef): ObjectOf<K> | undefined {
    if (typeof key === "string") return this.#store.objects.get(key);
    return this.#store.objects.get(this.kind.namespaced ? keyOf(key) : key.name);
  }

  list(): ObjectOf<K>[] {
    return [...this.#store.objects.values()];
  }

  keys(): Iterable<string> {
    return this.#store.objects.keys();
  }

  /** Asks the server whether the store holds exactly its current objects. Costs a list: meant for tests. */
  async isCaughtUp(signal?: AbortSignal): Promise<boolean> {
    const options = { ...this.#listWatch.scope, metadataOnly: true, signal };
    let count = 0;
    for await (const { items } of this.#options.client.listPages(this.kind, options)) {
      for (const object of items) {
        if (this.#options.admits?.(object) === false) continue;
        const stored = this.get(object.metadata);
        if (!stored || !isSameVersion(stored, object)) return false;
        count++;
      }
    }
    return this.#hasSynced && count === this.size;
  }

  /** Works at any time. A name that is already taken keeps its first function. */
  addIndex(name: string, valuesOf: IndexFunction<ObjectOf<K>>): void {
    this.#store.addIndex(name, valuesOf);
  }

  byIndex(name: string, value: string): ObjectOf<K>[] {
    return this.#store.byIndex(name, value);
  }

  /** Replays the present objects before it returns. Returns a function that unsubscribes. */
  subscribe(handler: InformerHandler<ObjectOf<K>>): () => void {
    const subscription = { handler, active: true };
    const newcomer = [subscription];
    this.#subscriptions = [...this.#subscriptions, subscription];
    const time = this.#listWatch.clock.now();
    for (const object of this.#store.objects.values())
      this.#deliver(newcomer, { type: "created", object, time }, true);
    if (this.#hasSynced) this.#notify(newcomer, () => handler.onListed?.());
    if (this.error !== undefined) this.#notify(newcomer, () => handler.onError?.(this.error));
    return () => {
      subscription.active = false;
      this.#subscriptions = this.#subscriptions.filter((other) => other !== subscription);
    };
  }

  /** Like `subscribe`, for failures alone, and with no replay. Returns a function that unsubscribes. */
  onError(listener: (error: unknown) => void): () => void {
    const subscription = { handler: { onEvent() {}, onError: listener }, active: true };
    this.#subscriptions = [...this.#subscriptions, subscription];
    return () => {
      this.#subscriptions = this.#subscriptions.filter((other) => other !== subscription);
    };
  }

  async #list(signal: AbortSignal): Promise<Listing> {
    const { notOlderThan } = this.#options;
    if (notOlderThan && !this.#hasAskedServerCache) {
      this.#hasAskedServerCache = true;
      // Whatever went wrong, the usual list either works or reports it.
      const cached = await this.#listServerCache(notOlderThan, signal).catch(() => undefined);
      if (cached) return cached;
    }
    return this.#read({ pageSize: this.#expiredLists < PAGED_ATTEMPTS ? undefined : 0, signal });
  }

  /** The versions are compared here, since a server whose cache is behind takes seconds to say so. */
  async #listServerCache(oldest: string, signal: AbortSignal): Promise<Listing | undefined> {
    const isRecent = (version: string): boolean => compareResourceVersions(version, oldest) >= 0;
    const cached = { resourceVersion: "0", signal };
    // Asking for one name costs nothing, and tells how far the cache has got.
    const { namespace = this.kind.namespaced ? "default" : undefined, fieldSelector = "metadata.name=-" } =
      this.#listWatch.scope;
    const probe = { ...cached, namespace, fieldSelector, metadataOnly: true };
    for await (const { resourceVersion } of this.#options.client.listPages(this.kind, probe)) {
      if (!isRecent(resourceVersion)) return undefined;
      break;
    }
    const listing = await this.#read(cached);
    // Another API server may have answered.
    return isRecent(listing.resourceVersion) ? listing : undefined;
  }

  async #read(options: ListOptions): Promise<Listing> {
    const { client, metadataOnly, takeManagedFields } = this.#options;
    const listed = new Map<string, ObjectOf<K>>();
    let resourceVersion = "";
    for await (const page of client.listPages(this.kind, {
      ...this.#listWatch.scope,
      metadataOnly,
      takeManagedFields,
      admits: this.#options.admits,
      ...options,
    })) {
      resourceVersion = page.resourceVersion;
      for (const object of page.items) {
        const key = keyOf(object.metadata);
        const stored = this.get(key);
        listed.set(key, stored && isSameVersion(stored, object) ? stored : this.#prepare(object));
      }
    }
    this.#expiredLists = 0;
    return { resourceVersion, commit: () => this.#replace(listed) };
  }

  /** The whole list is stored before any handler runs, so none sees a mixture of two states. */
  #replace(listed: Map<string, ObjectOf<K>>): void {
    const events: WatchEvent<ObjectOf<K>>[] = [];
    const time = this.#listWatch.clock.now();
    const { admits } = this.#options;
    // It may have changed its mind since the first page.
    if (admits) for (const [key, object] of listed) if (!admits(object)) listed.delete(key);
    for (const [key, object] of this.#store.objects) {
      if (listed.has(key)) continue;
      this.#store.delete(key);
      events.push({ type: "deleted", object, time, missed: true });
    }
    for (const [key, object] of listed) events.push(...this.#put(key, object, time));
    listed.clear();

    const initial = !this.#hasSynced;
    const audience = this.#subscriptions;
    this.#hasSynced = true;
    for (const event of events) this.#deliver(audience, event, initial);
    this.#notify(audience, (handler) => handler.onListed?.());
    for (const wake of this.#syncWaiters) wake();
  }

  #change(isDeleted: boolean, received: ObjectOf<K>): void {
    const key = keyOf(received.metadata);
    if (this.#options.admits?.(received) === false)
      return this.#leave(key, received.metadata.resourceVersion);
    const time = this.#listWatch.clock.now();
    const audience = this.#subscriptions;
    if (!isDeleted) {
      for (const event of this.#put(key, this.#prepare(received), time))
        this.#deliver(audience, event, false);
    } else if (this.#store.objects.has(key)) {
      this.#store.delete(key);
      this.#deliver(audience, { type: "deleted", object: this.#prepare(received), time }, false);
    }
  }

  /** As the server reports an object that leaves a selector: its last state inside, at the version that left. */
  #leave(key: string, resourceVersion: string): void {
    const stored = this.get(key);
    if (!stored) return;
    this.#store.delete(key);
    const object = Object.freeze({
      ...stored,
      metadata: Object.freeze({ ...stored.metadata, resourceVersion }),
    });
    this.#deliver(this.#subscriptions, { type: "deleted", object, time: this.#listWatch.clock.now() }, false);
  }

  #put(key: string, object: ObjectOf<K>, time: number): WatchEvent<ObjectOf<K>>[] {
    const previous = this.get(key);
    if (previous && isSameVersion(previous, object)) return [];
    this.#store.set(key, object);
    if (!previous) return [{ type: "created", object, time }];
    if (previous.metadata.uid === object.metadata.uid) return [{ type: "updated", object, previous, time }];
    return [
      { type: "deleted", object: previous, time, missed: true },
      { type: "created", object, time },
    ];
  }

  #prepare(object: ObjectOf<K>): ObjectOf<K> {
    return prepareForStore(object, this.#options.transform ?? dropManagedFields, this.#listWatch.failureLog);
  }

  #deliver(
    audience: readonly Subscription<ObjectOf<K>>[],
    event: WatchEvent<ObjectOf<K>>,
    initial: boolean,
  ): void {
    Object.freeze(event);
    this.#notify(audience, (handler) => handler.onEvent(event, initial));
  }

  #notify(
    audience: readonly Subscription<ObjectOf<K>>[],
    call: (handler: InformerHandler<ObjectOf<K>>) => unknown,
  ): void {
    for (const { handler, active } of audience)
      if (active) this.#listWatch.failureLog.guard(() => call(handler));
  }
}
