import type {
  ApplyOptions,
  Client,
  DeleteOptions,
  DiscoveredKind,
  Identity,
  InputOf,
  Kind,
  KubeObject,
  ListOptions,
  ObjectList,
  ObjectOf,
  ObjectRef,
  Patch,
  RawRequest,
  RequestOptions,
  ServerEvent,
  Stored,
  WatchOptions,
  WriteOptions,
} from "@keelson/core";

export interface WriteCall {
  verb: "create" | "update" | "patch" | "apply" | "delete";
  kind: Kind;
  ref: Partial<ObjectRef>;
  body?: KubeObject;
  options: WriteOptions | undefined;
}

export interface Interceptor {
  /** Before every call. */
  admit(kind: Kind | undefined): void | Promise<void>;
  write<T>(call: WriteCall, send: () => Promise<T>): Promise<T>;
  /** For the lists that fill caches. */
  listOptions?(kind: Kind, options: ListOptions): ListOptions;
  /** Before each watch event is handed on. */
  deliver?(kind: Kind, signal: AbortSignal | undefined): void | Promise<void>;
}

/** A client whose calls pass an interceptor on their way to the real server. */
export class InterceptedClient implements Client {
  readonly #inner: Client;
  readonly #interceptor: Interceptor;

  constructor(inner: Client, interceptor: Interceptor) {
    this.#inner = inner;
    this.#interceptor = interceptor;
  }

  async get<K extends Kind>(
    kind: K,
    ref: ObjectRef,
    options?: RequestOptions,
  ): Promise<ObjectOf<K> | undefined> {
    await this.#interceptor.admit(kind);
    return this.#inner.get(kind, ref, options);
  }

  async list<K extends Kind>(kind: K, options?: ListOptions): Promise<ObjectList<ObjectOf<K>>> {
    await this.#interceptor.admit(kind);
    return this.#inner.list(kind, options);
  }

  async *listPages<K extends Kind>(
    kind: K,
    options: ListOptions = {},
  ): AsyncIterable<ObjectList<ObjectOf<K>>> {
    await this.#interceptor.admit(kind);
    yield* this.#inner.listPages(kind, this.#interceptor.listOptions?.(kind, options) ?? options);
  }

  async *watch<K extends Kind>(kind: K, options: WatchOptions): AsyncIterable<ServerEvent<ObjectOf<K>>> {
    await this.#interceptor.admit(kind);
    for await (const event of this.#inner.watch(kind, options)) {
      await this.#interceptor.deliver?.(kind, options.signal);
      if (options.signal?.aborted) return;
      yield event;
    }
  }

  create<K extends Kind>(kind: K, body: InputOf<K>, options?: WriteOptions): Promise<ObjectOf<K>> {
    return this.#write({ verb: "create", kind, ref: body.metadata, body, options }, () =>
      this.#inner.create(kind, body, options),
    );
  }

  update<K extends Kind>(kind: K, body: InputOf<K>, options?: WriteOptions): Promise<ObjectOf<K>> {
    return this.#write({ verb: "update", kind, ref: body.metadata, body, options }, () =>
      this.#inner.update(kind, body, options),
    );
  }

  patch<K extends Kind>(kind: K, ref: ObjectRef, patch: Patch, options?: WriteOptions): Promise<ObjectOf<K>> {
    return this.#write({ verb: "patch", kind, ref, options }, () =>
      this.#inner.patch(kind, ref, patch, options),
    );
  }

  apply<K extends Kind>(kind: K, body: InputOf<K>, options: ApplyOptions): Promise<ObjectOf<K>> {
    return this.#write({ verb: "apply", kind, ref: body.metadata, body, options }, () =>
      this.#inner.apply(kind, body, options),
    );
  }

  delete(kind: Kind, ref: ObjectRef, options?: DeleteOptions): Promise<Stored | undefined> {
    return this.#write({ verb: "delete", kind, ref, options }, () => this.#inner.delete(kind, ref, options));
  }

  discover(type: { apiVersion: string; kind: string }, options?: RequestOptions): Promise<DiscoveredKind> {
    return this.#inner.discover(type, options);
  }

  async request(request: RawRequest): Promise<unknown> {
    await this.#interceptor.admit(undefined);
    return this.#inner.request(request);
  }

  as(identity: Identity): Client {
    return new InterceptedClient(this.#inner.as(identity), this.#interceptor);
  }

  async #write<T>(call: WriteCall, send: () => Promise<T>): Promise<T> {
    await this.#interceptor.admit(call.kind);
    return this.#interceptor.write(call, send);
  }
}
