import {
  type Client,
  type Clock,
  isApiError,
  keyOf,
  type Kind,
  type Logger,
  type ObjectRef,
  silentLogger,
} from "@keelson/core";
import { ChangeFeed } from "@keelson/informers";
import { type Change, Dependency } from "./dependency.ts";
import { isListRefused, nameSelector } from "./cache.ts";
import { ListSet, type ListSource, type Written } from "./list-set.ts";
import { NameList } from "./name-list.ts";

/** An API server that is starting refuses a list or two, before it has loaded its roles. */
const REFUSALS_TO_BELIEVE = 3;
/** Each watch is a request held open, so past this many a wider one serves the rest. */
const MOST_NAMED_WATCHES = 8;

/** What is left out means all. */
type Reach = Partial<ObjectRef>;

interface Feed {
  /** Settles as `whenWatching` does. */
  ready: Promise<void>;
  readonly stop: AbortController;
  readonly error: () => unknown;
}

function idOf({ namespace = "", name = "" }: Reach): string {
  return `${namespace}/${name}`;
}

export interface FeedSource {
  client: Client;
  clock: Clock;
  logger: Logger;
  /** Empty for all. Otherwise watches are per namespace, because Roles are all that the operator has. */
  namespaces: readonly string[];
  narrowWatches?: boolean;
  /** Ends the watches. */
  signal: AbortSignal;
}

/**
 * The dependencies on one kind. A metadata-only watch tells when they change. It keeps nothing,
 * so other people's objects cost no memory.
 */
export class ReadTracker {
  readonly kind: Kind;
  readonly #source: FeedSource;
  readonly #objects = new Map<string, Dependency>();
  /** By namespace (empty for all). */
  readonly #lists = new Map<string, ListSet>();
  /** By the namespace of a watch (empty for all). */
  readonly #names = new Map<string, NameList>();
  readonly #feeds = new Map<string, Feed>();
  readonly #running = new Set<Promise<void>>();

  constructor(kind: Kind, source: FeedSource) {
    this.kind = kind;
    this.#source = source;
  }

  object(ref: ObjectRef): Dependency {
    const key = keyOf(ref);
    let dependency = this.#objects.get(key);
    if (!dependency) this.#objects.set(key, (dependency = new Dependency(() => this.#forget(ref))));
    return dependency;
  }

  lists(namespace: string, source: () => ListSource): ListSet {
    let lists = this.#lists.get(namespace);
    if (!lists)
      this.#lists.set(namespace, (lists = new ListSet(source(), () => this.#lists.delete(namespace))));
    return lists;
  }

  /** Call it once the object is watched. There is none if only single objects are. */
  namesAround(ref: ObjectRef): NameList | undefined {
    const { client, clock, signal, narrowWatches, namespaces } = this.#source;
    if (narrowWatches) return undefined;
    const namespace = namespaces.length > 0 ? ref.namespace : undefined;
    let names = this.#names.get(namespace ?? "");
    if (names) return names;
    const options = { namespace, metadataOnly: true, signal, takeManagedFields() {} };
    names = new NameList({ clock, signal, listPages: () => client.listPages(this.kind, options) });
    this.#names.set(namespace ?? "", names);
    return names;
  }

  /** Resolves once every later change to the object, or in the namespace, will be noticed. Rejects while that is impossible. */
  whenWatching({ namespace, name }: Reach): Promise<void> {
    const { narrowWatches, namespaces } = this.#source;
    if (narrowWatches && name) return this.#watchNarrowly({ namespace, name });
    return this.#watch(namespaces.length > 0 ? { namespace } : {});
  }

  /** Tells the readers of all within reach that it may have changed. */
  outdate({ namespace = "", name }: Reach): void {
    for (const names of this.#names.values()) names.drop();
    if (name) return this.#objects.get(keyOf({ namespace, name }))?.notify(undefined);
    for (const [key, dependency] of this.#objects)
      if (!namespace || key.startsWith(`${namespace}/`)) dependency.notify(undefined);
    for (const [scope, lists] of this.#lists) if (!namespace || scope === namespace) lists.outdate();
  }

  /** Drops every body that it keeps, and tells no reader. */
  distrust(): void {
    for (const dependency of this.#objects.values()) dependency.invalidate();
    for (const lists of this.#lists.values()) lists.distrust();
    for (const names of this.#names.values()) names.drop();
  }

  /** For changes that a cache saw, since some objects are read from there. */
  notifyObject(change: Change): void {
    const { metadata } = change.object;
    const key = keyOf(metadata);
    this.noteExists(metadata, key);
    this.#objects.get(key)?.notify(change);
  }

  /** The object exists, or has existed, or may come to. */
  noteExists({ namespace = "" }: ObjectRef, key: string): void {
    (this.#names.get("") ?? this.#names.get(namespace))?.note(key);
  }

  /** Drops the bodies that a write to this object outdates. */
  invalidate(ref: ObjectRef, written: Written): void {
    const key = keyOf(ref);
    this.noteExists(ref, key);
    this.#objects.get(key)?.invalidate();
    for (const lists of this.#listsOver(ref)) lists.noteWritten(ref, written);
  }

  async whenStopped(): Promise<void> {
    await Promise.all(this.#running);
  }

  #listsOver({ namespace }: ObjectRef): ListSet[] {
    return (namespace ? ["", namespace] : [""]).flatMap((scope) => this.#lists.get(scope) ?? []);
  }

  #forget(ref: ObjectRef): void {
    this.#objects.delete(keyOf(ref));
    if (!this.#source.narrowWatches) return;
    for (const id of this.#objects.size + this.#lists.size > 0 ? [idOf(ref)] : this.#feeds.keys()) {
      this.#feeds.get(id)?.stop.abort();
      this.#feeds.delete(id);
    }
  }

  async #watchNarrowly(ref: ObjectRef): Promise<void> {
    const areMany = this.#objects.size > MOST_NAMED_WATCHES && !this.#feeds.has(idOf(ref));
    for (const reach of areMany ? [{}, { namespace: ref.namespace }] : []) {
      try {
        return await this.#watch(reach, { isOptional: true });
      } catch (error) {
        // With its last reader gone, nobody would end the next watch.
        if (!(isListRefused(error) || isApiError(error, 403)) || !this.#objects.has(keyOf(ref))) throw error;
      }
    }
    return this.#watch(ref);
  }

  /** An optional watch ends once it is refused, and until it works its failures are its readers' to report. */
  #watch(reach: Reach, { isOptional = false } = {}): Promise<void> {
    const known = this.#feeds.get(idOf(reach));
    const { client, clock, logger, signal, narrowWatches } = this.#source;
    // With the right to list but not to watch, it starts over and over.
    if (narrowWatches && isApiError(known?.error(), 403)) return Promise.reject(known?.error());
    if (known) return known.ready;
    const first = Promise.withResolvers<void>();
    const feed: Feed = { ready: first.promise, stop: new AbortController(), error: () => changes.error };
    let state: "starting" | "failing" | "watching" = "starting";
    let refusals = 0;
    this.#feeds.set(idOf(reach), feed);
    const changes: ChangeFeed = new ChangeFeed({
      client,
      clock,
      logger: isOptional
        ? {
            ...silentLogger,
            error: (text, fields) => void (state === "watching" && logger.error(text, fields)),
          }
        : logger,
      kind: this.kind,
      namespace: reach.namespace || undefined,
      fieldSelector: nameSelector(reach.name),
      metadataOnly: true,
      // The reconciles that read it tell of a missing kind.
      optional: true,
      takeManagedFields() {},
      onChange: (type, object) => {
        const change = { type, object };
        this.notifyObject(change);
        for (const lists of this.#listsOver(object.metadata)) lists.notify(change);
      },
      onStart: () => {
        first.resolve();
        feed.ready = Promise.resolve();
        if (state !== "starting") this.outdate(reach);
        state = "watching";
        refusals = 0;
      },
      onError: (error) => {
        if (state === "watching") {
          // What was read outlasts an outage, but not the loss of the right to follow it.
          if (!isListRefused(error) || ++refusals < REFUSALS_TO_BELIEVE) return;
          this.outdate(reach);
        }
        state = "failing";
        first.reject(error);
        feed.ready = Promise.reject(error);
        feed.ready.catch(() => {});
        if (isOptional && isListRefused(error)) feed.stop.abort();
      },
    });
    const running = changes.run(AbortSignal.any([signal, feed.stop.signal])).finally(() => {
      this.#running.delete(running);
      first.reject(new Error(`The watch of ${this.kind.kind} was stopped before it began`));
    });
    this.#running.add(running);
    return first.promise;
  }
}
