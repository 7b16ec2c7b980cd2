import {
  type ContextListOptions,
  formatSelector,
  type Kind,
  type ObjectRef,
  parseSelector,
  type ReadOptions,
  type Stored,
} from "@keelson/core";
import { type Dependency, listSnapshot, objectSnapshot, type Snapshot } from "../cache/dependency.ts";
import { objectId } from "../controller/object-state.ts";
import type { Pass } from "./pass.ts";

/** Records the dependency before anything is fetched, so that no change can fall between the two. */
function depend(
  pass: Pass,
  dependency: Dependency,
  fetch: () => Snapshot | Promise<Snapshot>,
  reuse: boolean,
): Promise<Stored[]> {
  const isFirstRead = !pass.dependencies?.has(dependency);
  (pass.dependencies ??= new Set()).add(dependency);
  return dependency.read(pass.state, fetch, { reuse, isFirstRead });
}

function remember(pass: Pass, kind: Kind, ref: ObjectRef, object: Stored | undefined): void {
  pass.seen.set(objectId(kind, ref), object);
  if (object) pass.redactor.observe(kind, object);
}

/** Reads an object so that its next change reconciles the reader. */
export async function readObject(
  pass: Pass,
  kind: Kind,
  ref: ObjectRef,
  { live = false }: ReadOptions = {},
): Promise<Stored | undefined> {
  pass.checkActive();
  const { caches } = pass.controller.host;
  const tracker = caches.tracker(kind);
  const mirrored = caches.peek(kind, ref);
  const fetch = async (): Promise<Snapshot> => {
    if (mirrored && !live) return objectSnapshot(mirrored.object);
    if (!mirrored) await tracker.whenWatching(ref.namespace);
    return objectSnapshot(await caches.readLive(kind, ref, { signal: caches.signal }));
  };
  const [object] = await depend(pass, tracker.object(ref), fetch, !mirrored && !live);
  remember(pass, kind, ref, object);
  return object;
}

function readNamespace(
  pass: Pass,
  kind: Kind,
  namespace: string,
  options: ContextListOptions,
): Promise<Stored[]> {
  const { caches } = pass.controller.host;
  const tracker = caches.tracker(kind);
  const labelSelector = formatSelector(options.labelSelector ?? "");
  const fetch = async (): Promise<Snapshot> => {
    await tracker.whenWatching(namespace);
    const scope = {
      namespace: namespace || undefined,
      labelSelector,
      signal: caches.signal,
      takeManagedFields: caches.applied.take,
    };
    const { items, resourceVersion } = await caches.client.list(kind, scope);
    return listSnapshot(
      items.map((item) => caches.seal(item)),
      resourceVersion,
      parseSelector(labelSelector),
    );
  };
  return depend(pass, tracker.list(namespace, labelSelector), fetch, !options.live);
}

export async function readList(pass: Pass, kind: Kind, options: ContextListOptions = {}): Promise<Stored[]> {
  pass.checkActive();
  const { watchNamespaces } = pass.controller.host;
  const named = options.allNamespaces ? undefined : (options.namespace ?? pass.object.metadata.namespace);
  const everywhere = watchNamespaces.length > 0 ? watchNamespaces.toSorted() : [""];
  const namespaces = !kind.namespaced ? [""] : named ? [named] : everywhere;
  const objects = (
    await Promise.all(namespaces.map((namespace) => readNamespace(pass, kind, namespace, options)))
  ).flat();
  for (const object of objects) remember(pass, kind, object.metadata, object);
  return objects;
}
