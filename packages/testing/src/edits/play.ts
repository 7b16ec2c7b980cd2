import {
  findCause,
  getCondition,
  isApiError,
  isReconcileError,
  type KubeObject,
  messageOf,
} from "@keelson/core";
import { diff } from "@keelson/patch";
import type { Observation } from "@keelson/runtime";
import type { Session } from "../cluster/session.ts";
import type { TestCluster } from "../cluster/test-cluster.ts";
import { NotSettledError } from "../cluster/wait.ts";
import { captureEndState, type EndState } from "../explorer/end-state.ts";
import { FaultInjector } from "../explorer/fault-injector.ts";
import { removeClusterScoped } from "../explorer/run.ts";
import type { ExploreEditsOptions } from "./options.ts";

/** How things stand once the operator has settled. */
export interface Stage {
  state: EndState;
  /** The `Kind name` of each child that `ctx.ensure` has made. */
  ensured: ReadonlySet<string>;
  /** The reason, if `Ready` is false or the last reconcile failed. */
  trouble?: string | undefined;
  /** The operator has turned the spec down: with a `TerminalError`, or because a child's field is immutable. */
  declined?: "terminal" | "immutable" | undefined;
  /** A panic, a webhook that fails, a refused child, or that it does not settle. */
  unsound: string | undefined;
  timeline: readonly string[];
}

export interface Played {
  /** Before the object is created. */
  empty: EndState;
  /** One for each spec, up to the first that is refused or unsound. */
  stages: Stage[];
  refusal?: string;
  deleted?: Stage;
  wroteClusterScoped: boolean;
}

/** A failed `fetch` is a `TypeError` too, but has a cause. */
function isPanic(error: unknown): error is Error {
  return [TypeError, RangeError, ReferenceError].some((type) => error instanceof type && !error.cause);
}

/** A quantity that cannot be parsed gets a 500. A quota's 403 is no fault of the request. */
function isRefusal(error: unknown): error is Error {
  return isApiError(error) && error.blamesRequest && error.code !== 403;
}

function classify(errors: readonly unknown[]): Pick<Stage, "declined" | "unsound"> {
  let declined: Stage["declined"];
  for (const error of errors) {
    const [known, refusal] = [findCause(error, isReconcileError), findCause(error, isRefusal)];
    const thrown = error instanceof Error ? error.cause : undefined;
    if (known?.reason === "ImmutableField" || /\bimmutable\b/.test(refusal?.message ?? ""))
      declined = "immutable";
    else if (known?.terminal) declined ??= "terminal";
    else if (refusal || findCause(error, isApiError)?.isMissingPermission)
      return { declined, unsound: `The server refuses a request: ${messageOf(error)}` };
    else if (isPanic(thrown))
      return { declined, unsound: `The reconcile throws a ${thrown.name}: ${messageOf(error)}` };
  }
  return { declined, unsound: undefined };
}

/** The sample, with this spec and in this namespace. */
export function objectWith(
  spec: unknown,
  { kind, from }: ExploreEditsOptions,
  namespace: string,
): KubeObject & { spec: unknown; metadata: { name: string; namespace: string | undefined } } {
  const sample = from as KubeObject;
  const name = sample.metadata?.name ?? "sample";
  return {
    ...sample,
    metadata: { ...sample.metadata, name, namespace: kind.namespaced ? namespace : undefined },
    spec,
  };
}

/** One object, taken through several specs in a namespace of its own. */
class Playthrough {
  readonly #session: Session;
  readonly #options: ExploreEditsOptions;
  readonly #ref: { name: string; namespace: string | undefined };
  /** By controller and key: what its last reconcile threw. */
  readonly #errors = new Map<string, unknown>();
  #webhookFailure: string | undefined;
  isSettled = true;

  constructor(session: Session, options: ExploreEditsOptions) {
    this.#session = session;
    this.#options = options;
    const { name, namespace } = objectWith({}, options, session.context.namespace).metadata;
    this.#ref = { name, namespace };
    session.observer = (seen) => this.#observe(seen);
  }

  /** Creates the object or, given its last spec, edits it. Resolves to why the server refused, if it did. */
  write(spec: unknown, last: unknown): Promise<string | undefined> {
    const { client, namespace } = this.#session.context;
    const { kind } = this.#options;
    // Like `kubectl apply`, an edit spares what a webhook or the operator has put in other fields.
    return this.#refusalOf(() =>
      last === undefined
        ? client.create(kind, objectWith(spec, this.#options, namespace), { strict: true })
        : client.patch(kind, this.#ref, { type: "json", body: diff({ spec: last }, { spec }) }),
    );
  }

  /** Resolves to false if a webhook protects the object. */
  async delete(): Promise<boolean> {
    const refusal = await this.#refusalOf(() =>
      this.#session.context.client.delete(this.#options.kind, this.#ref),
    );
    this.#errors.clear();
    return refusal === undefined;
  }

  async #refusalOf(send: () => Promise<unknown>): Promise<string | undefined> {
    try {
      await send();
    } catch (error) {
      if (isApiError(error, 500) && /(admission|conversion) webhook/.test(messageOf(error)))
        this.#webhookFailure = messageOf(error);
      else if (isRefusal(error) || isApiError(error, 403) || /denied the request/.test(messageOf(error)))
        return messageOf(error);
      else throw error;
    }
    return undefined;
  }

  async settle(): Promise<Stage> {
    const session = this.#session;
    const unsettled = await session.settle({ requeues: true }).catch((error: unknown) => {
      if (!(error instanceof NotSettledError)) throw error;
      this.isSettled = false;
      return error.message;
    });
    const objects = await session.inventory.listOwnObjects();
    const outside = await this.#options.outside?.snapshot?.(session.context);
    const ready = getCondition(
      objects.find(
        ({ kind, metadata }) => kind === this.#options.kind.kind && metadata.name === this.#ref.name,
      ),
      "Ready",
    );
    const { declined, unsound } = classify([...this.#errors.values()]);
    const ensured = objects.filter((object) => session.inventory.isEnsured(object));
    const failure = this.#errors.size > 0 ? "ReconcileError" : undefined;
    return {
      state: captureEndState(objects, outside, session.context.namespace),
      ensured: new Set(captureEndState(ensured, undefined, session.context.namespace).keys()),
      trouble: ready?.status === "False" ? ready.reason : failure,
      declined,
      unsound: this.#webhookFailure ?? unsettled ?? unsound,
      timeline: [...session.timeline.lines],
    };
  }

  #observe(seen: Observation): void {
    if (seen.type === "ended" || seen.type === "dropped") {
      const id = `${seen.controller} ${seen.key}`;
      if (seen.type === "ended" && seen.error !== undefined) this.#errors.set(id, seen.error);
      else this.#errors.delete(id);
    }
  }
}

/** Creates the object with the first spec, edits it to each of the others, and deletes it. */
export async function play(
  cluster: TestCluster,
  options: ExploreEditsOptions,
  specs: readonly unknown[],
  { watchesDeletion = false }: { watchesDeletion?: boolean } = {},
): Promise<Played> {
  const session = await cluster.openSession(options.operator, options);
  // With no fault to inject, it notes the kinds that the operator writes.
  session.injector = new FaultInjector(session, [], cluster.client, 0);
  const run = new Playthrough(session, options);
  try {
    await options.outside?.reset?.(session.context);
    await options.before?.(session.context);
    await session.start();
    // Without `before`, the namespace is new and the operator has had nothing to do.
    const empty = options.before || options.outside ? (await run.settle()).state : new Map();
    const played: Omit<Played, "wroteClusterScoped"> = { empty, stages: [] };
    for (const [index, spec] of specs.entries()) {
      played.refusal = await run.write(spec, specs[index - 1]);
      if (played.refusal !== undefined) break;
      const stage = await run.settle();
      played.stages.push(stage);
      if (stage.unsound) break;
    }
    if (played.stages.length > 0) {
      // Always, since a cluster has only so many addresses for Services.
      const isDeleted = await run.delete();
      if (watchesDeletion && isDeleted && run.isSettled) played.deleted = await run.settle();
    }
    return { ...played, wroteClusterScoped: session.inventory.wroteClusterScoped };
  } catch (error) {
    if (!(error instanceof NotSettledError)) throw error;
    const { timeline } = session;
    const { wroteClusterScoped } = session.inventory;
    const stage = {
      state: new Map(),
      ensured: new Set<string>(),
      unsound: error.message,
      timeline: timeline.lines,
    };
    return { empty: new Map(), stages: [stage], wroteClusterScoped };
  } finally {
    await session.stop();
    if (session.inventory.wroteClusterScoped) await removeClusterScoped(session, cluster.client);
  }
}
