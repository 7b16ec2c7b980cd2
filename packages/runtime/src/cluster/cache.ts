import {
  type Client,
  type Clock,
  isApiError,
  keyOf,
  type Kind,
  type LabelSelector,
  matchesSelector,
  type ObjectRef,
  parseSelector,
  type Selector,
  type Stored,
  type WatchEvent,
} from "@keelson/core";
import { compareResourceVersions, namespacesOf } from "@keelson/core/internal";
import { type Informer, type InformerPool, whenStarted } from "@keelson/informers";
import { isStub, sieve } from "./sieve.ts";
import { Doubts } from "./doubts.ts";

export interface CacheScope {
  kind: Kind;
  /** Default: all that are watched. */
  namespace?: string;
  name?: string;
  labelSelector?: Selector;
  metadataOnly?: boolean;
  /** Objects that it refuses are absent from the cache, and take next to no memory. */
  keeps?: (object: Stored) => boolean;
  /** Names `keeps`. Scopes with the same name share a cache, though their functions are not the same. */
  keeper?: string;
  /** For a sharded replica: what it refuses is another's, and takes no memory. It may change its mind. */
  admits?: (object: Stored) => boolean;
  /** While the server does not have the kind, the cache counts as synced and empty. */
  optional?: boolean;
}

export interface CacheSource {
  client: Client;
  pool: InformerPool;
  clock: Clock;
  /** Empty for all. */
  namespaces: readonly string[];
}

/**
 * `initial` marks what was there when the listener or the cache began. `replaced` is a state that the cache showed
 * ahead of the watch until this event: after a relist, no event may ever have carried it.
 */
export type CacheListener = (event: WatchEvent, initial: boolean, replaced?: Stored) => void;

/** What this process knows of an object that the watch has yet to report. */
interface Ahead {
  object: Stored;
  state: "present" | "out of scope" | "deleted";
}

/** All that a cache knows of how far it has got. */
export interface Progress {
  /** These two are by namespace, or under "" for all. */
  informers: ReadonlyMap<string, Informer<Kind>>;
  reached: ReadonlyMap<string, string>;
  ahead: ReadonlyMap<string, Ahead>;
  doubts: Doubts;
}

/** False too where versions are not numbers. */
export function isAtLeast(a: string | undefined, b: string): boolean {
  return a !== undefined && compareResourceVersions(a, b) >= 0;
}

/** The field selector for one name, or none for all. */
export function nameSelector(name: string | undefined): string | undefined {
  return name ? `metadata.name=${name.replaceAll(/[\\,=]/g, "\\$&")}` : undefined;
}

/** Unlike an outage, this lasts until someone supplies a permission or a CRD. */
export function isListRefused(error: unknown): boolean {
  return isApiError(error) && error.verb === "list" && (error.code === 403 || error.code === 404);
}

/**
 * An informer's store, overlaid with this process's writes and live reads until the watch catches up.
 * It never shows an object older than what we last wrote, nor one that we deleted.
 */
export class Cache {
  readonly scope: CacheScope;
  readonly #informers = new Map<string, Informer<Kind>>();
  /** By namespace: the version of the latest list or event. Unlike a bookmark's, any other watch gets to an event's. */
  readonly #reached = new Map<string, string>();
  readonly #ahead = new Map<string, Ahead>();
  readonly #doubts = new Doubts();
  readonly #listeners = new Set<CacheListener>();
  readonly #releases: (() => void)[] = [];
  readonly #clock: Clock;
  readonly #selector: LabelSelector;

  /** `oldest` says, by namespace, how old its first lists may be. Default: they are current. */
  constructor(
    scope: CacheScope,
    { client, pool, clock, namespaces }: CacheSource,
    oldest?: Record<string, string>,
  ) {
    const { labelSelector = "" } = scope;
    this.scope = scope;
    this.#clock = clock;
    this.#selector = typeof labelSelector === "string" ? parseSelector(labelSelector) : labelSelector;
    const source = scope.keeps ? sieve(client, scope.keeps, scope) : client;
    const fieldSelector = nameSelector(scope.name);
    for (const namespace of namespacesOf(scope.kind, scope.namespace ? [scope.namespace] : namespaces)) {
      const notOlderThan = oldest?.[namespace ?? ""];
      const { informer, release } = pool.acquire({
        ...scope,
        client: source,
        namespace,
        fieldSelector,
        notOlderThan,
      });
      this.#informers.set(namespace ?? "", informer);
      const checkForRewind = (): void => {
        const version = informer.resourceVersion ?? "";
        const reached = this.#reached.get(namespace ?? "") ?? "";
        // After a restore of etcd, what we knew ahead of the watch never happened.
        if (this.#ahead.size > 0 && compareResourceVersions(version, reached) < 0) this.#forgetAhead();
        this.#reached.set(namespace ?? "", version);
      };
      const unsubscribe = informer.subscribe({
        onEvent: (event, initial) => {
          checkForRewind();
          this.#onEvent(event, initial);
        },
        onListed: () => {
          checkForRewind();
          this.#onListed(informer);
        },
      });
      this.#releases.push(unsubscribe, release);
    }
  }

  /** Why it cannot follow its scope. A brief outage of a watch that has worked is no problem. */
  get problem(): unknown {
    for (const { error, hasSynced } of this.#informers.values())
      if (error && (!hasSynced || isApiError(error, 403) || isApiError(error, 404))) return error;
    return undefined;
  }

  /** Calls the listener after each list and each failure, and at once if there has been one. */
  onHealth(listener: () => void, signal: AbortSignal): void {
    for (const informer of this.#informers.values())
      signal.addEventListener(
        "abort",
        informer.subscribe({ onEvent() {}, onListed: listener, onError: listener }),
      );
  }

  get size(): number {
    return this.#informers.values().reduce((sum, { size }) => sum + size, 0);
  }

  get progress(): Progress {
    return { informers: this.#informers, reached: this.#reached, ahead: this.#ahead, doubts: this.#doubts };
  }

  /** For the cluster that made it. */
  close(): void {
    for (const release of this.#releases) release();
  }

  /** See `whenStarted`: it does not wait for a namespace that fails while another works. */
  whenSynced(signal: AbortSignal): Promise<void> {
    const started = whenStarted([...this.#informers.values()], signal);
    if (!this.scope.optional) return started;
    const absent = new Promise<void>((resolve) =>
      this.onHealth(() => isApiError(this.problem, 404) && resolve(), signal),
    );
    return Promise.race([started, absent]);
  }

  /** Resolves once it is no older than the call, wherever it can list at all. */
  async refresh(signal: AbortSignal): Promise<void> {
    const relists = [...this.#informers.values()].map(async (informer) => {
      const { promise, resolve } = Promise.withResolvers<void>();
      const giveUp = (): void => resolve();
      const unsubscribe = informer.onError(
        (error) => (!informer.hasSynced || isListRefused(error)) && giveUp(),
      );
      signal.addEventListener("abort", giveUp);
      if (!signal.aborted) await Promise.race([informer.relist(), promise]);
      signal.removeEventListener("abort", giveUp);
      unsubscribe();
    });
    await Promise.all(relists);
  }

  /** Lets go of what `admits` has come to refuse. */
  evict(): void {
    const { admits } = this.scope;
    if (!admits) return;
    // The watch will never catch up with these.
    for (const [key, { object }] of this.#ahead) {
      if (admits(object)) continue;
      this.#ahead.delete(key);
      this.#doubts.raiseIfShown(key);
      if (this.#informerFor(object.metadata)?.get(key)) continue;
      for (const listener of this.#listeners)
        listener({ type: "deleted", object, time: this.#clock.now() }, false);
    }
    for (const informer of this.#informers.values()) informer.evict();
  }

  /** The informers of the namespaces that have yet to be listed. */
  get unsynced(): Informer<Kind>[] {
    return [...this.#informers.values()].filter(({ hasSynced }) => !hasSynced);
  }

  /** Throws the reason why this object's namespace has never been listed. */
  checkSynced(ref: ObjectRef): void {
    const informer = this.#informerFor(ref);
    if (informer?.hasSynced === false && !(this.scope.optional && isApiError(informer.error, 404)))
      throw informer.error;
  }

  /** Whether this object's namespace has been listed, and still may be. */
  follows(ref: ObjectRef): boolean {
    const informer = this.#informerFor(ref);
    return informer?.hasSynced === true && !isListRefused(informer.error);
  }

  /** Existing objects are replayed as created. */
  subscribe(listener: CacheListener, signal?: AbortSignal): void {
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
    for (const informer of this.#informers.values()) {
      for (const object of informer.list())
        listener({ type: "created", object, time: this.#clock.now() }, true);
    }
  }

  covers(ref: ObjectRef): boolean {
    return this.#informerFor(ref) !== undefined;
  }

  /** True after a write whose outcome is unknown: read live instead. */
  isUnsure(ref: ObjectRef): boolean {
    const doubt = this.#doubts.isEmpty ? undefined : this.#doubts.of(keyOf(ref));
    return doubt !== undefined && !(doubt.trustsAbsence && !this.get(ref));
  }

  /** Call it before a live read, and what it returns with the answer. */
  beginRead(ref: ObjectRef): (found: Stored | undefined) => void {
    const key = keyOf(ref);
    // Taken first, so that an object created during the read is not mistaken for the absent one.
    const uid = this.get(ref, key)?.metadata.uid;
    const doubt = this.#doubts.of(key);
    return (found) => {
      // A write that failed during the read may have landed after it.
      const isOvertaken = this.#doubts.of(key) !== doubt;
      if (!isOvertaken) this.#doubts.settle(key);
      if (found) return;
      if (uid) this.noteGone(ref, uid);
      if (doubt) this.#doubts.raiseIfShown(key);
    };
  }

  /** A caller that has the key saves building and hashing it again. */
  get(ref: ObjectRef, key: string = keyOf(ref)): Stored | undefined {
    const ahead = this.#ahead.get(key);
    if (ahead) return ahead.state === "present" ? ahead.object : undefined;
    const stored = this.#informerFor(ref)?.get(key);
    return stored && this.scope.keeps && isStub(stored) ? undefined : stored;
  }

  /** Every object as its watch last showed it, which may be a moment behind our own writes. */
  watched(): Stored[] {
    const all = [...this.#informers.values()].flatMap((informer) =>
      informer.hasSynced ? informer.list() : [],
    );
    return this.scope.keeps ? all.filter((object) => !isStub(object)) : all;
  }

  /** The objects for which `index` gives `value`. One name must always come with the same function. */
  byIndex(name: string, index: (object: Stored) => readonly string[], value: string): Stored[] {
    const found: Stored[] = [];
    for (const informer of this.#informers.values()) {
      // Where we may not list, as in a deleted namespace, nothing is ours to look after.
      if (!informer.hasSynced && informer.error && !isListRefused(informer.error)) throw informer.error;
      informer.addIndex(name, index);
      found.push(
        ...informer.byIndex(name, value).filter(({ metadata }) => !this.#ahead.has(keyOf(metadata))),
      );
    }
    for (const { object, state } of this.#ahead.values()) {
      if (state === "present" && index(object).includes(value)) found.push(object);
    }
    return found;
  }

  /** The server has just returned this object. */
  noteSeen(object: Stored): void {
    const { metadata } = object;
    const informer = this.#informerFor(metadata);
    if (!informer) return;
    const key = keyOf(metadata);
    const ahead = this.#ahead.get(key);
    const stored = informer.get(key);
    if (isAtLeast(informer.resourceVersion, metadata.resourceVersion)) return;
    if (ahead?.state === "deleted" && ahead.object.metadata.uid === metadata.uid) return;
    if (isAtLeast((ahead?.object ?? stored)?.metadata.resourceVersion, metadata.resourceVersion)) return;
    if (matchesSelector(this.#selector, metadata.labels) && this.scope.admits?.(object) !== false) {
      this.#ahead.set(key, { object, state: "present" });
    } else if (ahead ?? stored) this.#ahead.set(key, { object, state: "out of scope" });
    else this.#doubts.raiseIfShown(key);
  }

  /** The object with this uid no longer exists. */
  noteGone(ref: ObjectRef, uid: string): void {
    const key = keyOf(ref);
    const object = this.get(ref, key);
    if (object?.metadata.uid === uid) this.#ahead.set(key, { object, state: "deleted" });
    else if (this.covers(ref)) this.#doubts.raiseIfShown(key);
  }

  noteUnsure(ref: ObjectRef): void {
    if (!this.covers(ref)) return;
    // Absence from a cache with a selector is never relied on.
    if ((this.scope.labelSelector || this.scope.admits) && !this.get(ref))
      this.#doubts.raiseIfShown(keyOf(ref));
    else this.#doubts.raise(keyOf(ref));
  }

  #informerFor(ref: ObjectRef): Informer<Kind> | undefined {
    if (this.scope.name && this.scope.name !== ref.name) return undefined;
    return this.#informers.get("") ?? this.#informers.get(ref.namespace ?? "");
  }

  #forgetAhead(): void {
    for (const key of this.#ahead.keys()) this.#doubts.raise(key);
    this.#ahead.clear();
  }

  #onEvent(event: WatchEvent, initial: boolean): void {
    let replaced: Stored | undefined;
    if (this.#ahead.size > 0 || !this.#doubts.isEmpty) {
      const key = keyOf(event.object.metadata);
      const ahead = this.#ahead.get(key);
      this.#catchUp(event);
      if (!this.#ahead.has(key)) replaced = ahead?.object;
    }
    for (const listener of this.#listeners) listener(event, initial, replaced);
  }

  #catchUp({ type, object: { metadata } }: WatchEvent): void {
    const key = keyOf(metadata);
    const ahead = this.#ahead.get(key);
    if (type === "deleted") this.#doubts.fade(key);
    if (type === "deleted" && ahead?.state === "out of scope") {
      this.#doubts.raiseIfShown(key);
      this.#ahead.delete(key);
      return;
    }
    if (!ahead) return;
    const order = compareResourceVersions(metadata.resourceVersion, ahead.object.metadata.resourceVersion);
    const isSameObject = metadata.uid === ahead.object.metadata.uid;
    const caughtUp =
      ahead.state === "deleted" && isSameObject ? type === "deleted" && order >= 0 : order >= 0;
    if (caughtUp || Number.isNaN(order)) this.#ahead.delete(key);
    if (Number.isNaN(order)) this.#doubts.raise(key);
  }

  /** An object that we created, and that was deleted while the watch was down, is in neither list. */
  #onListed(informer: Informer<Kind>): void {
    for (const [key, { object, state }] of this.#ahead) {
      const { metadata } = object;
      if (this.#informerFor(metadata) !== informer) continue;
      if (!isAtLeast(informer.resourceVersion, metadata.resourceVersion)) continue;
      const isListed = informer.get(key)?.metadata.uid === metadata.uid;
      if (state === "deleted" && isListed) continue;
      this.#ahead.delete(key);
      if (isListed || informer.get(key)) continue;
      for (const listener of this.#listeners)
        listener({ type: "deleted", object, time: this.#clock.now(), missed: true }, false);
    }
  }
}
