import { EventEmitter, once } from "node:events";
import {
  cloneJson,
  keyOf,
  type Kind,
  matchesSelector,
  type ObjectRef,
  type Scope,
  type ServerEvent,
  type Stored,
} from "@keelson/core";
import { resourceOf } from "@keelson/core/internal";

/** Above any version that a server gives, so that caches take ours for the newer. */
const FIRST_VERSION = 10n ** 19n;

/** An object that the plan has written. */
export interface Written {
  readonly kind: Kind;
  readonly ref: ObjectRef;
  /** As the server has it. */
  readonly before: Stored | undefined;
  readonly after: Stored | undefined;
  /** What was asked for, if the plan created it. */
  readonly sent?: object;
  /** Its deletion would leave its dependents running. */
  readonly orphans?: boolean;
}

interface Step {
  resource: string;
  from: Stored | undefined;
  to: Stored | undefined;
}

function resourceIn(kind: Kind): string {
  return `${kind.apiVersion} ${resourceOf(kind)}`;
}

export function idOf(kind: Kind, { name = "", namespace }: Partial<ObjectRef>): string {
  return `${resourceIn(kind)} ${keyOf({ name, namespace: kind.namespaced ? namespace : undefined })}`;
}

/** Of field selectors, only one for the name is judged. */
function isIn({ metadata }: Stored, { namespace, labelSelector = "", fieldSelector = "" }: Scope): boolean {
  const name = /^metadata\.name==?([^,]*)$/.exec(fieldSelector)?.[1] ?? metadata.name;
  const isNear = !namespace || !metadata.namespace || metadata.namespace === namespace;
  return isNear && name === metadata.name && matchesSelector(labelSelector, metadata.labels);
}

/** What dry runs have answered, as if it were stored, with the watch events that storing it would have caused. */
export class Overlay {
  /** By resource, and then by id. */
  readonly #written = new Map<string, Map<string, Written>>();
  readonly #createdKinds = new Map<string, Kind>();
  readonly #steps: Step[] = [];
  readonly #news = new EventEmitter().setMaxListeners(0);

  get version(): string {
    return versionAfter(this.#steps.length);
  }

  get all(): Written[] {
    return [...this.#written.values()].flatMap((objects) => [...objects.values()]);
  }

  find(kind: Kind, ref: Partial<ObjectRef>): Written | undefined {
    return this.#written.get(resourceIn(kind))?.get(idOf(kind, ref));
  }

  /** The kind of the first object of this name that the plan creates. */
  kindCreatedAs(name: string): Kind | undefined {
    return this.#createdKinds.get(name);
  }

  record(written: Written): Stored | undefined {
    const { kind, ref, before } = written;
    const known = this.find(kind, ref);
    const after = written.after && atVersion(written.after, versionAfter(this.#steps.length + 1));
    const resource = resourceIn(kind);
    const objects = this.#written.get(resource) ?? new Map<string, Written>();
    this.#written.set(resource, objects.set(idOf(kind, ref), { ...known, ...written, after }));
    if (!before && !this.#createdKinds.has(ref.name)) this.#createdKinds.set(ref.name, kind);
    this.#steps.push({ resource, from: known ? known.after : before, to: after });
    this.#news.emit("step");
    return after;
  }

  list(kind: Kind, scope: Scope): Stored[] {
    return [...(this.#written.get(resourceIn(kind))?.values() ?? [])].flatMap(({ after }) =>
      after && isIn(after, scope) ? [cloneJson(after)] : [],
    );
  }

  async *watch(
    kind: Kind,
    { resourceVersion, signal, ...scope }: Scope & { resourceVersion: string; signal?: AbortSignal },
  ): AsyncIterable<ServerEvent<Stored>> {
    const resource = resourceIn(kind);
    yield { type: "BOOKMARK", resourceVersion };
    for (let seen = Math.max(0, Number(BigInt(resourceVersion) - FIRST_VERSION)); !signal?.aborted;) {
      const step = this.#steps[seen];
      if (!step) {
        await once(this.#news, "step", { signal }).catch(() => {});
        continue;
      }
      seen++;
      if (step.resource !== resource) continue;
      const [from, to] = [step.from, step.to].map((state) =>
        state && isIn(state, scope) ? state : undefined,
      );
      if (to) yield { type: from ? "MODIFIED" : "ADDED", object: cloneJson(to) };
      else if (from) yield { type: "DELETED", object: cloneJson(atVersion(from, versionAfter(seen))) };
    }
  }
}

function versionAfter(steps: number): string {
  return String(FIRST_VERSION + BigInt(steps));
}

export function atVersion<T extends { metadata?: object }>(
  object: T,
  resourceVersion: string | undefined,
): T {
  return { ...object, metadata: { ...object.metadata, resourceVersion } };
}
