import {
  type Client,
  type ClientWrite,
  cloneJson,
  type DiscoveredKind,
  groupOf,
  type Identity,
  type Kind,
  type ListOptions,
  type ObjectList,
  type ObjectOf,
  type ObjectRef,
  type RawRequest,
  type RequestOptions,
  type ServerEvent,
  type Stored,
  type WatchOptions,
} from "@keelson/core";
import { bodyOf, InterceptedClient, sendWrite } from "@keelson/core/internal";
import type { DryWriter } from "./dry-writer.ts";
import type { Overlay } from "./overlay.ts";
import type { UpcomingCrds } from "./upcoming-crds.ts";

/** What all identities of one plan share. */
export interface View {
  overlay: Overlay;
  upcoming: UpcomingCrds;
  writer: DryWriter;
  /** Every use of the server goes through this. */
  reach: <T>(request: () => Promise<T>) => Promise<T>;
  /** Throws in place of a request that has no dry run. */
  stopAt(call: string): never;
}

/** A custom kind may be called Event or CodeReview too. */
function isEvent(kind: Kind): boolean {
  return kind.plural === "events" && ["", "events.k8s.io"].includes(groupOf(kind));
}

function isReview(kind: Kind): boolean {
  return ["authentication.k8s.io", "authorization.k8s.io"].includes(groupOf(kind));
}

async function dryRun(server: Client, write: ClientWrite, view: View): Promise<unknown> {
  if (write.verb === "request") return view.stopAt(`a raw ${write.options.method} request`);
  const { kind, ref } = write;
  if (isEvent(kind)) return { ...bodyOf(write), kind: kind.kind };
  const subresource = write.verb === "delete" ? undefined : write.options.subresource;
  const isStored = subresource ? subresource === "status" : !isReview(kind);
  if (isStored) return view.writer.write(server, write);
  if (write.verb !== "create") return view.stopAt(`a write to ${kind.plural}/${subresource}`);
  const answer = await sendWrite(server, { ...write, options: { ...write.options, dryRun: true } });
  if (subresource === "eviction" && !write.options.dryRun) {
    const before = await view.writer.read(server, write);
    if (before) view.overlay.record({ kind, ref: ref as ObjectRef, before, after: undefined });
  }
  return answer;
}

/**
 * The cluster as it would be after the plan's writes.
 *
 * Guarantees: the server gets only reads and dry runs. Reads show the results of those, and watches report nothing else.
 */
export class DryRunClient extends InterceptedClient {
  readonly #server: Client;
  readonly #view: View;
  readonly #onListFailed: ((error: unknown) => void) | undefined;

  constructor(server: Client, view: View, onListFailed?: (error: unknown) => void) {
    super(server, {
      write(write) {
        // The overlay keeps `managedFields`, which later applies need.
        const whole = {
          ...write,
          options: { ...write.options, takeManagedFields: undefined },
        } as ClientWrite;
        return view.reach(() => dryRun(server, whole, view));
      },
    });
    this.#server = server;
    this.#view = view;
    this.#onListFailed = onListFailed;
  }

  override async get<K extends Kind>(kind: K, ref: ObjectRef): Promise<ObjectOf<K> | undefined> {
    const { overlay, writer, reach } = this.#view;
    const live = overlay.find(kind, ref)
      ? undefined
      : await reach(() => writer.read(this.#server, { kind, ref }));
    const written = overlay.find(kind, ref);
    return (written ? cloneJson(written.after) : live) as ObjectOf<K> | undefined;
  }

  override async list<K extends Kind>(kind: K, options: ListOptions = {}): Promise<ObjectList<ObjectOf<K>>> {
    const served = this.#view.upcoming.servedAs(kind);
    const live = served && (await this.#view.reach(() => this.#server.list(served, this.#current(options))));
    return this.#overlaid(kind, live?.items ?? [], options);
  }

  /** A first page of one is how a watch asks where to start. Any other list comes whole, as one state of the overlay. */
  override async *listPages<K extends Kind>(
    kind: K,
    options: ListOptions = {},
  ): AsyncIterable<ObjectList<ObjectOf<K>>> {
    if (options.pageSize === 1) yield { items: [], resourceVersion: this.#view.overlay.version };
    yield await this.list(kind, { ...options, pageSize: undefined }).catch((error: unknown) => {
      this.#onListFailed?.(error);
      throw error;
    });
  }

  override watch<K extends Kind>(kind: K, options: WatchOptions): AsyncIterable<ServerEvent<ObjectOf<K>>> {
    return this.#view.overlay.watch(kind, options) as AsyncIterable<ServerEvent<ObjectOf<K>>>;
  }

  override async discover(
    type: { apiVersion: string; kind: string },
    options?: RequestOptions,
  ): Promise<DiscoveredKind> {
    return this.#view.upcoming.discover(type) ?? this.#view.reach(() => super.discover(type, options));
  }

  override request(request: RawRequest): Promise<unknown> {
    return this.#view.reach(() => super.request(request));
  }

  override as(identity: Identity): Client {
    return new DryRunClient(this.#server.as(identity), this.#view);
  }

  /** The versions that this client gives mean nothing to the server, and `admits` must see objects as they are shown. */
  #current(options: ListOptions): ListOptions {
    return { ...options, resourceVersion: undefined, takeManagedFields: undefined, admits: undefined };
  }

  async #overlaid<K extends Kind>(
    kind: K,
    live: Stored[],
    options: ListOptions,
  ): Promise<ObjectList<ObjectOf<K>>> {
    const { overlay, upcoming } = this.#view;
    const isShownAnew = upcoming.has(kind) && !options.metadataOnly;
    const shown = isShownAnew ? await Promise.all(live.map((item) => upcoming.show(kind, item))) : live;
    const items = [
      ...shown.filter(({ metadata }) => !overlay.find(kind, metadata)),
      ...overlay.list(kind, options),
    ].filter((item) => options.admits?.(item) ?? true);
    return { items: items as ObjectOf<K>[], resourceVersion: overlay.version };
  }
}
