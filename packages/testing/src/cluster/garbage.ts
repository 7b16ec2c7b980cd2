import { groupOf, isTerminating, type Stored } from "@keelson/core";

const COLLECTOR_FINALIZERS = ["orphan", "foregroundDeletion"];

/** Whether the garbage collector has work left among these objects. Owners of other kinds are taken to exist. */
export function awaitsCollection(
  objects: readonly Stored[],
  kinds: readonly { apiVersion: string; kind: string }[],
): boolean {
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  const isListed = (owner: { apiVersion: string; kind: string }): boolean =>
    kinds.some((kind) => kind.kind === owner.kind && groupOf(kind) === groupOf(owner));
  return objects.some((object) => {
    const { ownerReferences = [], finalizers = [] } = object.metadata;
    if (isTerminating(object)) return finalizers.some((name) => COLLECTOR_FINALIZERS.includes(name));
    return (
      ownerReferences.length > 0 && ownerReferences.every((owner) => isListed(owner) && !uids.has(owner.uid))
    );
  });
}
