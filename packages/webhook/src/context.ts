import type {
  Client,
  InputOf,
  Kind,
  Logger,
  ObjectMeta,
  ObjectOf,
  Reference,
  UntypedKind,
  UntypedObject,
  UserInfo,
} from "@keelson/core";

export type Operation = "CREATE" | "UPDATE" | "DELETE" | "CONNECT";

/** The `request` of an `admission.k8s.io/v1` AdmissionReview. */
export interface AdmissionRequest {
  uid: string;
  kind: { group: string; version: string; kind: string };
  resource: { group: string; version: string; resource: string };
  subResource?: string;
  requestKind?: { group: string; version: string; kind: string };
  requestResource?: { group: string; version: string; resource: string };
  requestSubResource?: string;
  name?: string;
  namespace?: string;
  operation: Operation;
  userInfo: UserInfo;
  object?: UntypedObject | null;
  oldObject?: UntypedObject | null;
  dryRun?: boolean;
  options?: UntypedObject | null;
}

/** An object on its way in. Unlike a stored one, it may have no name, uid or resourceVersion yet. */
export type Admitted<K extends Kind> = NonNullable<K["~types"]>["object"] & {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
};

export interface AdmissionReadOptions {
  /** True always asks the API server. False trusts a miss in the cache, which is otherwise confirmed live. */
  live?: boolean;
}

export interface AdmissionListOptions {
  /** Default: the request's, or all if it has none. */
  namespace?: string;
  allNamespaces?: boolean;
  /** Asks the API server, not the cache. */
  live?: boolean;
}

export interface AdmissionContext<For extends Kind = UntypedKind, Reads extends Kind = never> {
  readonly operation: Operation;
  /** The stored object, on UPDATE and DELETE. Frozen. */
  readonly oldObject: ObjectOf<For> | undefined;
  readonly user: UserInfo;
  /** Nothing will be stored, so the handler must have no side effect. */
  readonly dryRun: boolean;
  readonly namespace: string | undefined;
  /** Absent when the server has yet to generate it. */
  readonly name: string | undefined;
  readonly subresource: string | undefined;
  /** As it arrived. Frozen. */
  readonly request: AdmissionRequest;
  /** Shows a warning to the user, whether or not the request is allowed. */
  warn: (text: string) => void;
  readonly log: Logger;
  /** Fires at the deadline, and when the API server hangs up. */
  readonly signal: AbortSignal;
  readonly client: Client;
  /** A reference without a namespace means the request's. The result is frozen. */
  get: <K extends Reads>(
    kind: K,
    ref: Reference,
    options?: AdmissionReadOptions,
  ) => Promise<ObjectOf<K> | undefined>;
  /** Sorted by namespace and name. The objects are frozen. */
  list: <K extends Reads>(kind: K, options?: AdmissionListOptions) => Promise<ObjectOf<K>[]>;
}

export interface MutationContext<
  For extends Kind = UntypedKind,
  Reads extends Kind = never,
> extends AdmissionContext<For, Reads> {
  /** Makes this object the draft. Only its differences from the request's object are sent. */
  replace: (object: InputOf<For> | NonNullable<For["~types"]>["object"]) => void;
}
