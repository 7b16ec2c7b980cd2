import type {
  ClientWrite,
  EventInput,
  Kind,
  KubeObject,
  LogFields,
  Logger,
  ObjectRef,
  Trigger,
  WatchEvent,
} from "@keelson/core";

/** What a reconcile can do to the world: a request that is not a read, or a call of `ctx.effect`. */
export type Write = ClientWrite | { verb: "effect"; name: string };

/** What a control loop has on its hands. */
export interface Load {
  workers: number;
  /** Keys that are due. */
  depth: number;
  /** For how many seconds each running call has run. */
  running: number[];
}

/** How a call ended, in the words of controller-runtime's metrics. `requeue` is a restart after a conflict. */
export type CallResult = "success" | "error" | "requeue" | "requeue_after";

type AboutKey = { readonly key: string } & (
  | {
      readonly type: "queued";
      readonly trigger: Trigger;
      readonly delay: number;
      /** The watch event behind the trigger. */
      readonly change?: Pick<WatchEvent, "object" | "previous">;
    }
  /** Its pending call is cancelled, as the object is gone. */
  | { readonly type: "dropped" }
  /** A worker has it, this many milliseconds after it became due. `ended` always follows. */
  | { readonly type: "taken"; readonly waited: number }
  /** The object exists, and is being reconciled. */
  | { readonly type: "started"; readonly trigger: Trigger }
  /** `target` is an object's key, or a list's namespace and selector. */
  | { readonly type: "read"; readonly kind: Kind; readonly target: string }
  /** `ctx.ensure` is about to create this child. */
  | { readonly type: "ensuring"; readonly kind: Kind; readonly ref: ObjectRef }
  /** A write or an effect is under way. `wrote` follows with the same `write`, unless it hangs. */
  | { readonly type: "writing"; readonly write: Write; readonly summary: string }
  /** A write or an effect has landed or, with `error`, failed. Only `summary`, one line that names it, is masked. */
  | {
      readonly type: "wrote";
      readonly write: Write;
      readonly summary: string;
      readonly answer?: unknown;
      readonly error?: unknown;
    }
  /** It has returned `waiting`, and `ended` is next. One that ends well without this is done. */
  | { readonly type: "waiting"; readonly reason: string; readonly message: string }
  /** It is slowed down as a hot loop. The `explanation` comes when the other side is known. */
  | { readonly type: "throttled"; readonly explanation: string | undefined }
  /** It is past its time limit. */
  | { readonly type: "overdue" }
  | {
      readonly type: "ended";
      /** Absent when the loop was halted. */
      readonly result: CallResult | undefined;
      readonly milliseconds: number;
      /** Another opened name that metrics count it under, where one loop serves several. */
      readonly part?: string;
      readonly error?: unknown;
      /** The reconcile has logged its failure in its own way, so it is only counted. */
      readonly isLogged?: boolean;
      /** Absent after a failure that is not retried. */
      readonly retry?: { readonly delay: number; readonly isBackoff: boolean };
      /** Milliseconds until the next call, if one that succeeded asked for it. */
      readonly requeueIn?: number;
    }
);

type AboutLoop =
  /** A loop has been made. `load` is current whenever it is called. */
  | { readonly type: "opened"; readonly load: () => Load }
  /** With `isTransient`, its name is not expected to come back. */
  | { readonly type: "closed"; readonly load: () => Load; readonly isTransient: boolean }
  /** It keeps `Ready` for what `list` gives, which is nothing once this process no longer leads. */
  | { readonly type: "keeping"; readonly list: () => Iterable<KubeObject> | undefined }
  /** One more key is due. */
  | { readonly type: "due" }
  /** For a Kubernetes Event. */
  | { readonly type: "event"; readonly object: KubeObject; readonly event: EventInput };

export type Observation =
  | ({ readonly controller: string } & (AboutKey | AboutLoop))
  | {
      readonly type: "logged";
      readonly level: keyof Logger;
      readonly message: string;
      readonly fields?: LogFields;
    };

/**
 * Hears what happens, as it happens. Logs, metrics and Events are all observers.
 *
 * Guarantees: observations come synchronously and in order. Their text is masked, but for the inside of a write or a change.
 * Assumes: it never throws or blocks.
 */
export type Observer = (observation: Observation) => void;

export function observeAll(observers: readonly Observer[]): Observer {
  return (observation) => {
    for (const observe of observers) observe(observation);
  };
}

/** A logger whose lines join the stream. */
export function loggerInto(observe: Observer): Logger {
  const at =
    (level: keyof Logger) =>
    (message: string, fields?: LogFields): void =>
      observe({ type: "logged", level, message, fields });
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
