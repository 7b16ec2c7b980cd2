import { type Client, type Clock, ConnectionError, isApiError, isRecord, systemClock } from "@keelson/core";
import { type Model, readModels } from "./model.ts";

const INDEX_LIFETIME = 10_000;
/** A kind that is not found may have just been installed, so the index is trusted for less long. */
const INDEX_LIFETIME_AFTER_MISS = 1000;
const REQUEST_TIMEOUT = 30_000;

interface Index {
  readAt: number;
  /** From `apis/apps/v1` to an address that holds the hash of that group version's document. */
  addresses: Map<string, string>;
}

interface Group {
  address: string;
  models: Promise<Map<string, Model>>;
}

/**
 * Models from a server's `/openapi/v3`, which any authenticated user may read. A group version is fetched when
 * first asked for, and again once the index shows another hash for it. Nothing runs between calls.
 */
export class OpenApiModels {
  readonly #client: Pick<Client, "request">;
  readonly #clock: Clock;
  readonly #groups = new Map<string, Group>();
  #index: Index | undefined;
  #pendingIndex: Promise<Index> | undefined;

  constructor(client: Pick<Client, "request">, options: { clock?: Clock } = {}) {
    this.#client = client;
    this.#clock = options.clock ?? systemClock;
  }

  /**
   * `undefined` when the server publishes no schema for the kind. Concurrent callers share requests, and
   * `signal` ends only this caller's wait. Failures are not remembered.
   */
  async modelFor(
    type: { apiVersion: string; kind: string },
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<Model | undefined> {
    signal?.throwIfAborted();
    const find = async (lifetime: number): Promise<Model | undefined> =>
      (await this.#modelsOf(type.apiVersion, await this.#indexWithin(lifetime)))?.get(type.kind);
    const found = find(INDEX_LIFETIME).then((model) => model ?? find(INDEX_LIFETIME_AFTER_MISS));
    return await new Promise((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      found.finally(() => signal?.removeEventListener("abort", abort)).then(resolve, reject);
    });
  }

  async #indexWithin(lifetime: number): Promise<Index> {
    if (this.#index && this.#clock.monotonic() - this.#index.readAt < lifetime) return this.#index;
    this.#pendingIndex ??= this.#readIndex().finally(() => (this.#pendingIndex = undefined));
    return await this.#pendingIndex;
  }

  async #readIndex(): Promise<Index> {
    const body = await this.#get("/openapi/v3");
    const addresses = new Map<string, string>();
    for (const [path, entry] of Object.entries(isRecord(body) && isRecord(body.paths) ? body.paths : {})) {
      if (isRecord(entry)) addresses.set(path, String(entry.serverRelativeURL));
    }
    for (const [path, { address }] of this.#groups) {
      if (addresses.get(path) !== address) this.#groups.delete(path);
    }
    this.#index = { readAt: this.#clock.monotonic(), addresses };
    return this.#index;
  }

  async #modelsOf(apiVersion: string, index: Index): Promise<Map<string, Model> | undefined> {
    const path = `${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}`;
    const address = index.addresses.get(path);
    if (address === undefined) return undefined;
    let group = this.#groups.get(path);
    if (!group) {
      // Asked for without the hash, which the server answers with a redirect once it is stale.
      const models = this.#get(`/openapi/v3/${path}`).then((document) => readModels(document, apiVersion));
      group = { address, models };
      this.#groups.set(path, group);
    }
    try {
      return await group.models;
    } catch (error) {
      if (this.#groups.get(path) === group) this.#groups.delete(path);
      if (isApiError(error, 404)) return undefined;
      throw error;
    }
  }

  /** A shared request belongs to no caller, so it needs a deadline of its own. */
  async #get(path: string): Promise<unknown> {
    const deadline = new AbortController();
    const timer = this.#clock.setTimer(REQUEST_TIMEOUT, () =>
      deadline.abort(
        new ConnectionError(`The server did not send ${path} within ${REQUEST_TIMEOUT / 1000} s`),
      ),
    );
    try {
      return await this.#client.request({ path, signal: deadline.signal });
    } finally {
      timer.cancel();
    }
  }
}
