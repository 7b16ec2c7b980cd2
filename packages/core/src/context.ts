import type { ClientNodeInputOf } from "./client-node-input.ts";
import type { Client } from "./client.ts";
import type { ConditionInput } from "./conditions.ts";
import type { Pod } from "./generated/core.ts";
import type { InputOf, Kind, MergePatchOf, ObjectOf, StatusOf } from "./kind.ts";
import type { LogFields, Logger } from "./logger.ts";
import type { KubeObject, ObjectRef } from "./object.ts";
import type { Selector } from "./selector.ts";
import type { WatchEvent } from "./watch.ts";

/** A bare name, or a reference without a namespace, means the reconciled object's namespace. */
export type Reference = string | ObjectRef;

export interface ReadOptions {
  /** Asks the API server, not the cache: for just before a step that cannot be undone. */
  live?: boolean;
}

export interface GetOptions extends ReadOptions {
  /**
   * For a kind in `holds`: keeps the object from being deleted until its last holder has been cleaned up, or has
   * ended a reconcile without asking again. `"anywhere"` allows one outside the holder's namespace.
   */
  hold?: boolean | "anywhere";
}

export interface ContextListOptions extends ReadOptions {
  /** Default: the reconciled object's, or all if it has none. */
  namespace?: string;
  allNamespaces?: boolean;
  labelSelector?: Selector;
}

export interface ChildOptions {
  /** With false the child gets no owner reference, so it may live anywhere and outlives its parent. */
  owner?: boolean;
  /** Takes an object of this name that has no controller and names no parent, such as one that Helm made. */
  adopt?: boolean;
  /**
   * For `apply`. When a field that cannot be changed differs, deletes the child and creates it again. `"orphan"`
   * keeps its dependents, such as a StatefulSet's pods. Default: nothing is deleted, and the parent shows `ImmutableField`.
   */
  onImmutable?: "recreate" | "orphan";
}

export interface EventInput {
  /** Default: `Normal`. */
  type?: "Normal" | "Warning";
  /** CamelCase. */
  reason: string;
  message: string;
  annotations?: Record<string, string>;
}

export interface EventRecorder {
  /** Never blocks and never throws. */
  record(subject: KubeObject, event: EventInput): void;
}

export interface Effect {
  /** The same for this controller, object and effect name in every reconcile and process. New for a recreated object. */
  readonly idempotencyKey: string;
  readonly signal: AbortSignal;
}

/** Why a reconcile runs. */
export type Trigger =
  | { readonly type: "start" | "retry" | "requeue" | "resync" | "manual" }
  /** Someone called `enqueue`. */
  | { readonly type: "enqueue"; readonly why: string }
  | {
      /** The object itself, a child, something it read, or an explicit watch. */
      readonly type: "self" | "child" | "read" | "watch";
      readonly change: WatchEvent["type"];
      readonly kind: string;
      readonly key: string;
    };

export interface ReconcileLogger extends Logger {
  /** Logs a message once per object and generation. */
  once(message: string, fields?: LogFields): void;
  /** Holds back a repeat of the previous progress message for 60 s. */
  progress(message: string, fields?: LogFields): void;
}

/** What one reconcile can do. The type parameters are the kinds that its controller declared. */
export interface ReconcileContext<
  For extends Kind = Kind,
  Owns extends Kind = never,
  Reads extends Kind = never,
  Writes extends Kind = never,
  Deletes extends Kind = never,
> {
  /** Reads an object, and reconciles again when it appears, changes or goes. The result is frozen. */
  readonly get: <K extends For | Owns | Reads | Writes | Deletes>(
    kind: K,
    ref: Reference,
    options?: GetOptions,
  ) => Promise<ObjectOf<K> | undefined>;
  /** Like `get`, for every object that matches. Sorted by namespace and name. */
  readonly list: <K extends For | Owns | Reads | Writes | Deletes>(
    kind: K,
    options?: ContextListOptions,
  ) => Promise<ObjectOf<K>[]>;
  /** Whether the cluster serves a kind, and reconciles again when that changes. */
  readonly has: (kind: For | Owns | Reads | Writes | Deletes) => Promise<boolean>;
  /** Makes a child hold exactly these fields. Sends nothing when it already does. */
  readonly apply: <K extends Owns, Given = never>(
    kind: K,
    child: InputOf<K> | ClientNodeInputOf<NoInfer<K>, Given>,
    options?: ChildOptions,
  ) => Promise<ObjectOf<K>>;
  /**
   * Applies each, and deletes the children that an earlier `applyAll` made and this one leaves out. Only then does it
   * throw the failures, together. Once for each kind in a reconcile.
   */
  readonly applyAll: <K extends Owns>(
    kind: K,
    children: readonly InputOf<K>[],
    options?: ChildOptions,
  ) => Promise<ObjectOf<K>[]>;
  /** Creates a child if it is absent, and otherwise returns it as it is. */
  readonly ensure: <K extends Owns, Given = never>(
    kind: K,
    child: InputOf<K> | ClientNodeInputOf<NoInfer<K>, Given>,
    options?: ChildOptions,
  ) => Promise<ObjectOf<K>>;
  /** Deletes a child, if it is there. For any other object that is an error, unless its kind is in `deletes`. */
  readonly delete: (kind: Owns | Deletes, ref: Reference) => Promise<void>;
  /** Like `delete`, for a Pod, within its disruption budgets. While they forbid it, the reconcile ends as waiting. */
  readonly evict: (kind: Extract<Owns | Deletes, typeof Pod>, ref: Reference) => Promise<void>;
  /**
   * Says that every child of these kinds (default: all) has been applied or ensured. The others are deleted when the
   * function returns, unless it fails. Applying such a kind afterwards is an error, and cancels that.
   */
  readonly pruneRest: {
    (): void;
    // A computed list that comes out empty would mean all, so it does not compile.
    (first: Owns, ...others: Owns[]): void;
  };
  /** Merge-patches an object that is not ours. Skips a no-op; `undefined` if the object is absent. */
  readonly patch: <K extends Writes>(
    kind: K,
    ref: Reference,
    patch: MergePatchOf<InputOf<K>>,
  ) => Promise<ObjectOf<K> | undefined>;

  /** The status draft, written once after the reconcile if it differs. */
  readonly status: StatusOf<For>;
  /** Stores the draft now: for an outside id that a crash must not lose. `Ready` is left as it is. */
  readonly saveStatus: () => Promise<void>;
  readonly setCondition: (condition: ConditionInput) => void;
  /** The only way to drop a condition: one that is merely missing from the draft is kept. */
  readonly removeCondition: (type: string) => void;

  /** Makes a call to an outside system, after checking the lease and the time limit. It may be repeated. */
  readonly effect: <T>(name: string, call: (effect: Effect) => T | Promise<T>) => Promise<T>;

  readonly event: (event: EventInput) => void;
  readonly log: ReconcileLogger;
  /** Masks these values in logs, Events and messages, as those of Secrets are. Elsewhere in status they are refused. */
  readonly redact: (...values: string[]) => void;
  /** Fires at the time limit, when leadership is lost, and when shutdown runs out of patience. */
  readonly signal: AbortSignal;
  readonly trigger: Trigger;
  /** As `Date.now()`, but on the operator's clock, which tests can move. */
  readonly now: () => number;
  /** The latest event of an explicit watch that selected this object. */
  readonly lastWatchEvent: WatchEvent | undefined;
  /** For anything else. Its writes obey the lease and time limit; its reads are live and not watched. */
  readonly client: Client;
}
