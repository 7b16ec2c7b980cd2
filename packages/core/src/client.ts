import type { InputOf, Kind, ObjectOf, UntypedKind } from "./kind.ts";
import type { ObjectRef, Stored, StoredMeta } from "./object.ts";
import type { Selector } from "./selector.ts";

export interface RequestOptions {
  signal?: AbortSignal;
  /**
   * A hint that saves half of the parsing: the client may leave `managedFields` out of the objects that it returns,
   * and give each one's here as JSON text.
   */
  takeManagedFields?: (metadata: StoredMeta, json: string) => void;
}

export interface MutationOptions extends RequestOptions {
  /** Called just before each send, retries included. What it throws ends the request. */
  beforeSend?: () => void;
}

export interface Scope {
  /** Default: every namespace. Ignored for a cluster-scoped kind. */
  namespace?: string;
  labelSelector?: Selector;
  fieldSelector?: string;
}

export interface ListOptions extends Scope, RequestOptions {
  /** Objects then hold only `apiVersion`, `kind` (their real ones) and `metadata`. */
  metadataOnly?: boolean;
  /**
   * Lists the state as of exactly this version, while the server still has it. `"0"` takes what the server has
   * cached, however old, and usually in one page. Default: the current state.
   */
  resourceVersion?: string;
  /** Default: 500 at first, then sized by what has come, to about 4 MiB at most. */
  pageSize?: number;
  /** Items that it refuses are left out, each as it arrives, so that they never add up in memory. Default: none are. */
  admits?: (object: Stored) => boolean;
}

export interface ObjectList<T> {
  items: T[];
  /** Where a watch that follows this list starts. */
  resourceVersion: string;
}

export interface WatchOptions extends Scope, RequestOptions {
  resourceVersion: string;
  metadataOnly?: boolean;
  /** Default: random, 300 to 600. */
  timeoutSeconds?: number;
}

export type ServerEvent<T> =
  | { type: "ADDED" | "MODIFIED" | "DELETED"; object: T }
  | { type: "BOOKMARK"; resourceVersion: string };

export interface WriteOptions extends MutationOptions {
  fieldManager?: string;
  /** `status`, `scale`, `token`... */
  subresource?: string;
  dryRun?: boolean;
  /** Refuses fields that the server does not know, in place of dropping them. An apply always does. */
  strict?: boolean;
}

export type JsonPatchOperation =
  | { op: "add" | "replace" | "test"; path: string; value: unknown }
  | { op: "remove"; path: string }
  | { op: "move" | "copy"; from: string; path: string };

export type Patch =
  | { type: "merge" | "strategic"; body: object }
  | { type: "json"; body: readonly JsonPatchOperation[] }
  | { type: "apply"; body: object; force?: boolean };

export interface ApplyOptions extends WriteOptions {
  fieldManager: string;
  /** Takes over fields that other managers own. Default: false. */
  force?: boolean;
}

export interface DeleteOptions extends MutationOptions {
  preconditions?: { uid?: string; resourceVersion?: string };
  /** Default: `Background`. */
  propagationPolicy?: "Background" | "Foreground" | "Orphan";
  gracePeriodSeconds?: number;
  dryRun?: boolean;
}

export type Identity =
  | { user: string; uid?: string; groups?: readonly string[]; extra?: Record<string, readonly string[]> }
  /** A bearer token. A function is called for each request; `rejected` is a token that just got 401. */
  | { token: string | ((rejected?: string) => Promise<string>) };

export interface DiscoveredKind extends UntypedKind {
  readonly verbs: readonly string[];
}

export interface RawRequest extends MutationOptions {
  /** Default: `GET`. */
  method?: "GET" | "POST" | "PUT" | "DELETE";
  /** Already encoded, with its query. */
  path: string;
  body?: unknown;
  accept?: string;
}

export interface Reader {
  /** `undefined` when there is no such object. */
  get<K extends Kind>(kind: K, ref: ObjectRef, options?: RequestOptions): Promise<ObjectOf<K> | undefined>;
  /** Every page, from one consistent snapshot. Never a partial list. */
  list<K extends Kind>(kind: K, options?: ListOptions): Promise<ObjectList<ObjectOf<K>>>;
}

/**
 * Talks to one API server as one identity. A refusal throws `ApiError`, and no answer `ConnectionError`.
 * Returned objects always carry `apiVersion` and `kind`; written ones need not.
 */
export interface Client extends Reader {
  /** A page at a time. An expired continuation throws 410: start again, and discard the pages so far. */
  listPages<K extends Kind>(kind: K, options?: ListOptions): AsyncIterable<ObjectList<ObjectOf<K>>>;
  /** One watch request. Ends when the server ends it or `signal` fires; an `ERROR` event is thrown. */
  watch<K extends Kind>(kind: K, options: WatchOptions): AsyncIterable<ServerEvent<ObjectOf<K>>>;
  create<K extends Kind>(kind: K, object: InputOf<K>, options?: WriteOptions): Promise<ObjectOf<K>>;
  update<K extends Kind>(kind: K, object: InputOf<K>, options?: WriteOptions): Promise<ObjectOf<K>>;
  patch<K extends Kind>(kind: K, ref: ObjectRef, patch: Patch, options?: WriteOptions): Promise<ObjectOf<K>>;
  /** Server-side apply. */
  apply<K extends Kind>(kind: K, object: InputOf<K>, options: ApplyOptions): Promise<ObjectOf<K>>;
  /** The object if it is still terminating, else `undefined`, also when it was already absent. */
  delete(kind: Kind, ref: ObjectRef, options?: DeleteOptions): Promise<Stored | undefined>;
  /** Plural, scope and verbs from the server. Throws `UnknownKindError` if it is not served. */
  discover(type: { apiVersion: string; kind: string }, options?: RequestOptions): Promise<DiscoveredKind>;
  /** Any other JSON endpoint, such as `/version`. */
  request(request: RawRequest): Promise<unknown>;
  /** A client on the same server that impersonates a user, or that uses a token and none of our credentials. */
  as(identity: Identity): Client;
}
