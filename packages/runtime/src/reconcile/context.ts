import { hash } from "node:crypto";
import { type Client, type Kind, type Pod, type ReconcileContext, TerminalError } from "@keelson/core";
import { clientFor } from "../cluster/origin-client.ts";
import type { Children } from "./children/children.ts";
import type { Role } from "./environment.ts";
import type { Holding } from "./holds.ts";
import { patchObject } from "./patch.ts";
import type { Reconciliation } from "./reconciliation.ts";
import { deleteObject, evictPod } from "./removal.ts";
import type { StatusDraft } from "./status/draft.ts";
import { storeStatus } from "./status/store.ts";

type Context = ReconcileContext<Kind, Kind, Kind, Kind, Kind | typeof Pod>;

/** A member of the context with its kinds forgotten. */
type Untyped<Member> = Member extends (...args: infer Args) => infer Value
  ? (...args: Args) => Value extends Promise<unknown> ? Promise<unknown> : Value
  : unknown;

interface Parts {
  readonly run: Reconciliation;
  readonly draft: StatusDraft;
  readonly children: Children;
  readonly holding: Holding;
  client?: Client;
}

function call<T>(run: Reconciliation, kind: Kind, role: Role, operation: () => Promise<T>): Promise<T> {
  return run.calls.track(() => {
    run.environment.checkDeclared(kind, role);
    return operation();
  });
}

/** Each member is made when it is asked for, as most reconciles use few. */
const MEMBERS: { [Name in keyof Context]: (parts: Parts) => Untyped<Context[Name]> } = {
  get:
    ({ run, holding }) =>
    (kind, ref, options) =>
      options?.hold
        ? call(run, kind, "holds", () => holding.get(kind, run.resolve(kind, ref), options))
        : call(run, kind, "reads", () => run.get(kind, run.resolve(kind, ref), options)),
  list:
    ({ run }) =>
    (kind, options) =>
      call(run, kind, "reads", () => run.list(kind, options)),
  apply:
    ({ run, children }) =>
    (kind, child, options) =>
      call(run, kind, "owns", () => children.converge("apply", kind, child, options)),
  ensure:
    ({ run, children }) =>
    (kind, child, options) =>
      call(run, kind, "owns", () => children.converge("ensure", kind, child, options)),
  applyAll:
    ({ run, children }) =>
    (kind, all, options) =>
      call(run, kind, "owns", () => children.applyAll(kind, all, options)),
  has:
    ({ run }) =>
    (kind) =>
      call(run, kind, "reads", () => run.has(kind)),
  delete:
    ({ run }) =>
    (kind, ref) =>
      call(run, kind, "deletes", () => deleteObject(run, kind, run.resolve(kind, ref))),
  evict:
    ({ run }) =>
    (kind, ref) =>
      call(run, kind, "deletes", () => evictPod(run, kind, run.resolve(kind, ref))),
  patch:
    ({ run }) =>
    (kind, ref, patch) =>
      call(run, kind, "writes", () => patchObject(run, kind, run.resolve(kind, ref), patch)),
  pruneRest:
    ({ run, children }) =>
    (...kinds: Kind[]) => {
      const { environment } = run;
      run.checkActive();
      for (const kind of kinds) environment.checkDeclared(kind, "owns");
      children.requestPrune(kinds.length > 0 ? kinds : (environment.options.owns ?? []));
    },
  effect:
    ({ run }) =>
    (name, perform) =>
      run.calls.track(() => {
        // Outside systems store this key, so its derivation must never change.
        const identity = JSON.stringify([run.fieldManager, run.object.metadata.uid, name]);
        const effect = { idempotencyKey: hash("sha256", identity).slice(0, 32), signal: run.signal };
        return run.environment.host.cluster.write({ verb: "effect", name }, run, async () => perform(effect));
      }),
  status: ({ draft }) => draft.fields,
  saveStatus:
    ({ run, draft }) =>
    () =>
      run.calls.track(async () => {
        const { kind, options } = run.environment;
        run.check();
        if (!kind.hasStatus) throw new TerminalError(`${kind.kind} has no status subresource to save to`);
        if (options.readOnlyStatus)
          throw new TerminalError('Drop "readOnlyStatus" from the controller to save a status');
        if (!(await storeStatus(run, draft))) run.restart("The object is gone");
      }),
  setCondition:
    ({ draft }) =>
    (condition) =>
      draft.setCondition(condition),
  removeCondition:
    ({ draft }) =>
    (type) =>
      draft.removeCondition(type),
  event:
    ({ run }) =>
    (event) => {
      const { redactor } = run;
      const annotations = Object.entries(event.annotations ?? {}).map(([key, text]) => [
        key,
        redactor.scrub(text),
      ]);
      run.environment.record(run.object, {
        ...event,
        reason: redactor.scrubReason(event.reason),
        message: redactor.scrub(event.message),
        ...(event.annotations && { annotations: Object.fromEntries(annotations) }),
      });
    },
  log: ({ run }) => run.log,
  redact:
    ({ run }) =>
    (...values) => {
      for (const value of values) run.redactor.add(value);
    },
  signal: ({ run }) => run.signal,
  trigger: ({ run }) => run.attempt.trigger,
  now:
    ({ run }) =>
    () =>
      run.environment.host.clock.now(),
  lastWatchEvent({ run }) {
    const event = run.state.lastWatchEvent;
    for (const object of [event?.object, event?.previous]) if (object) run.observe(object, object);
    return event;
  },
  client: (parts) => (parts.client ??= clientFor(parts.run.environment.host.cluster, parts.run)),
};

function isMember(name: string | symbol): name is keyof Context {
  return Object.hasOwn(MEMBERS, name);
}

/** Shows the members as own, read-only properties, so that the context can be destructured and spread. */
const AS_CONTEXT: ProxyHandler<Parts> = {
  get: (parts, name) => (isMember(name) ? MEMBERS[name](parts) : Reflect.get(Object.prototype, name)),
  set: () => false,
  has: (_, name) => isMember(name),
  ownKeys: () => Object.keys(MEMBERS),
  getOwnPropertyDescriptor: (parts, name) =>
    isMember(name) ? { value: MEMBERS[name](parts), enumerable: true, configurable: true } : undefined,
};

export function createContext(parts: Parts): ReconcileContext {
  return new Proxy(parts, AS_CONTEXT) as unknown as ReconcileContext;
}
