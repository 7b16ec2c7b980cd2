import { setMaxListeners } from "node:events";
import {
  type Client,
  cloneJson,
  formatSelector,
  keyOf,
  type Kind,
  type ObjectList,
  type ObjectRef,
  type ReadOptions,
  type Stored,
} from "@keelson/core";
import { deepFreeze, namespacesOf, resourceOf } from "@keelson/core/internal";
import { InformerPool } from "@keelson/informers";
import type { Write } from "../observe/observer.ts";
import { AppliedFields } from "./applied-fields.ts";
import type { Cache, CacheScope, CacheSource } from "./cache.ts";
import type { Cluster, ClusterOptions, TrackedListOptions } from "./cluster.ts";
import { objectSnapshot, type Snapshot } from "./dependency.ts";
import type { ListSource } from "./list-set.ts";
import { goalOf, inheritDoubts, type Mark, markOf, reach } from "./mark.ts";
import type { FeedSource, ReadTracker } from "./read-tracker.ts";
import type { Reader } from "./reader.ts";
import { mayHaveLanded, Resource } from "./resource.ts";
import { ServedKinds } from "./served-kinds.ts";
import { chainOf, observedBy, whileAssigned, type Writer } from "./writer.ts";

/** The API server gives up on a request within a minute. */
const LATEST_LANDING = 60_000;

export class CachedCluster implements Cluster {
  readonly client: Client;
  readonly applied: AppliedFields;
  readonly write: Writer;
  readonly #source: CacheSource & FeedSource;
  readonly #resources = new Map<string, Resource>();
  readonly #byKind = new WeakMap<Kind, Resource>();
  #served: ServedKinds | undefined;
  #writing = 0;
  /** Until when a write may land that no cache has a version for. */
  #unknownUntil = -Infinity;
  readonly #closed = new AbortController();

  constructor(options: ClusterOptions) {
    const { client, assignment, operator, interceptors, narrowWatches, observe, clock, logger } = options;
    const { signal } = this.#closed;
    setMaxListeners(0, signal);
    this.client = client;
    this.applied = new AppliedFields(operator);
    const { slim, take: takeManagedFields } = this.applied;
    const transform = (object: Stored): Stored => slim(options.transform?.(object) ?? object);
    const pool = new InformerPool({ clock, logger, transform, takeManagedFields });
    this.#source = { client, pool, clock, logger, signal, narrowWatches, namespaces: assignment.namespaces };
    this.write = chainOf([
      whileAssigned(assignment),
      observedBy(observe),
      this.#account.bind(this),
      this.#record.bind(this),
      ...interceptors,
    ]);
  }

  cache(scope: CacheScope, signal?: AbortSignal): Cache {
    return this.#resource(scope.kind).cache(scope, signal);
  }

  async get(
    kind: Kind,
    ref: ObjectRef,
    reader: Reader,
    { live = false }: ReadOptions = {},
  ): Promise<Stored | undefined> {
    const resource = this.#resource(kind);
    const tracker = resource.tracker(kind);
    const cached = resource.peek(kind, ref);
    const fetch = async (): Promise<Snapshot> => {
      if (cached && !live) return objectSnapshot(cached.object);
      if (!cached) await tracker.whenWatching(ref);
      // Whoever made a later change may have made this object just before it, and after the names were listed.
      const names = reader.isAtStart && !live ? tracker.namesAround(ref) : undefined;
      if (names && (await names.rulesOut(keyOf(ref)))) return objectSnapshot(undefined);
      const object = await this.getLive(kind, ref);
      if (!object) names?.noteMiss();
      return objectSnapshot(object);
    };
    const [object] = await tracker.object(ref).read(reader, fetch, { reuse: !cached && !live });
    return object;
  }

  async list(kind: Kind, reader: Reader, options: TrackedListOptions = {}): Promise<Stored[]> {
    const { namespaces } = this.#source;
    const tracker = this.#resource(kind).tracker(kind);
    const selector = formatSelector(options.labelSelector ?? "");
    const lists = namespacesOf(kind, options.namespace ? [options.namespace] : namespaces).map((namespace) =>
      tracker
        .lists(namespace ?? "", () => this.#listSource(tracker, namespace))
        .read(selector, reader, { live: options.live ?? false }),
    );
    // `flat` takes much longer.
    return ([] as Stored[]).concat(...(await Promise.all(lists)));
  }

  has(kind: Kind, reader: Reader): Promise<boolean> {
    return (this.#served ??= new ServedKinds(this.#source)).has(kind, reader);
  }

  getLive(
    kind: Kind,
    ref: ObjectRef,
    signal: AbortSignal = this.#closed.signal,
  ): Promise<Stored | undefined> {
    return this.#resource(kind).noteRead(kind, ref, async () => {
      const object = await this.client.get(kind, ref, { signal, takeManagedFields: this.applied.take });
      return object && this.#seal(object);
    });
  }

  async refresh(): Promise<void> {
    await Promise.all(this.#resources.values().map((each) => each.refresh()));
  }

  evict(): void {
    for (const resource of this.#resources.values()) resource.evict();
  }

  /** How far each cache has got. There is none while the outcome of a write is unknown. */
  mark(): Mark | undefined {
    if (this.#writing > 0 || this.#source.clock.monotonic() < this.#unknownUntil) return undefined;
    return markOf([...this.#resources.values()].flatMap(({ caches }) => caches));
  }

  /**
   * For a cluster that nothing has read from yet. Says which resources' caches it kept, and which it closed.
   *
   * Guarantees: afterwards no read shows a state older than the cluster that gave the mark would have shown.
   */
  async catchUp(mark: unknown, signal: AbortSignal): Promise<{ kept: string[]; dropped: string[] }> {
    const outcome = { kept: [] as string[], dropped: [] as string[] };
    await Promise.all(
      [...this.#resources].map(async ([name, resource]) => {
        const isCurrent = await reach(resource.caches, mark, this.#source.clock, signal);
        if (!isCurrent) resource.dropCaches();
        outcome[isCurrent ? "kept" : "dropped"].push(name);
      }),
    );
    return outcome;
  }

  /**
   * For a cluster that has no cache yet. Those that `open` asks for may be filled from the server's own cache.
   *
   * Guarantees: as `catchUp`.
   */
  resume(mark: unknown, open: (cluster: Pick<Cluster, "cache">) => void): void {
    open({
      cache: (scope, signal) =>
        this.#resource(scope.kind).cache(scope, signal, goalOf(scope, mark)?.versions),
    });
    for (const { caches } of this.#resources.values()) inheritDoubts(caches, mark);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([
      this.#source.pool.close(),
      ...this.#resources.values().map((each) => each.whenStopped()),
    ]);
  }

  async #account(write: Write, next: (write: Write) => Promise<unknown>): Promise<unknown> {
    if (write.verb === "effect") return next(write);
    // What a raw request changed is never known.
    let isUnknown = write.verb === "request";
    this.#writing++;
    try {
      return await next(write);
    } catch (error) {
      isUnknown ||= mayHaveLanded(error);
      throw error;
    } finally {
      this.#writing--;
      if (isUnknown) this.#unknownUntil = this.#source.clock.monotonic() + LATEST_LANDING;
    }
  }

  async #record(write: Write, next: (write: Write) => Promise<unknown>): Promise<unknown> {
    if (write.verb === "effect" || write.verb === "request" || write.options.dryRun) return next(write);
    const resource = this.#resource(write.kind);
    let answer: Stored | undefined;
    try {
      answer = (await next(write)) as Stored | undefined;
    } catch (error) {
      resource.noteFailed(write, error);
      throw error;
    }
    const isOurs = write.options.takeManagedFields === this.applied.take;
    // Reviews are not stored.
    const isObject = answer?.kind === write.kind.kind && answer.metadata?.resourceVersion;
    const stored = answer && isObject ? this.#seal(isOurs ? answer : cloneJson(answer)) : undefined;
    resource.noteWritten(write, stored);
    return (isOurs && stored) || answer;
  }

  #listSource(tracker: ReadTracker, namespace: string | undefined): ListSource {
    const { client } = this;
    const { kind } = tracker;
    const { clock, signal } = this.#source;
    const request = { signal, takeManagedFields: this.applied.take };
    const sealed = ({ items, resourceVersion }: ObjectList<Stored>): ObjectList<Stored> => ({
      items: items.map((item) => this.#seal(item)),
      resourceVersion,
    });
    return {
      clock,
      signal,
      whenWatching: () => tracker.whenWatching({ namespace }),
      get: (ref) => client.get(kind, ref, request).then((object) => object && this.#seal(object)),
      list: (labelSelector) => client.list(kind, { ...request, namespace, labelSelector }).then(sealed),
      async *listPages(labelSelector) {
        for await (const page of client.listPages(kind, { ...request, namespace, labelSelector }))
          yield sealed(page);
      },
    };
  }

  /** The form in which caches hold an object. */
  #seal(object: Stored): Stored {
    return deepFreeze(this.applied.slim(object));
  }

  #resource(kind: Kind): Resource {
    const known = this.#byKind.get(kind);
    if (known) return known;
    const resource = this.#resources.get(resourceOf(kind)) ?? new Resource(this.#source);
    this.#resources.set(resourceOf(kind), resource);
    this.#byKind.set(kind, resource);
    return resource;
  }
}
