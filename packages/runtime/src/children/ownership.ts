import { hash } from "node:crypto";
import {
  cloneJson,
  formatSelector,
  type Selector,
  controllerOf,
  groupOf,
  type Kind,
  type KubeObject,
  keyOf,
  type ObjectMeta,
  type ObjectRef,
  type Stored,
  TerminalError,
} from "@keelson/core";
import { objectId } from "../controller/object-state.ts";
import { foldStringData } from "./secret-data.ts";

/** On every child. It selects what is cached, and never decides ownership. */
export const OPERATOR_LABEL = "keelson.dev/operator";
/** On children made under a selector, so that each deployment caches only its own. */
const SELECTION_LABEL = "keelson.dev/selected-by";
/** `Kind.group/namespace/name` of the parent, on a child that has no owner reference. */
export const OWNER_ANNOTATION = "keelson.dev/owner";

/** The labels that put a child in this deployment's cache. */
export function childLabels(operator: string, selector: Selector | undefined): Record<string, string> {
  if (!selector) return { [OPERATOR_LABEL]: operator };
  return {
    [OPERATOR_LABEL]: operator,
    [SELECTION_LABEL]: hash("sha256", formatSelector(selector)).slice(0, 10),
  };
}

export class NotOwnedError extends TerminalError {
  override readonly name: string = "NotOwnedError";

  constructor(stranger: Stored, parent: Stored) {
    const owner = controllerOf(stranger);
    const whose = owner
      ? `is controlled by ${owner.kind} "${owner.name}" (uid ${owner.uid})`
      : "has no controller";
    super(
      `${stranger.kind} ${keyOf(stranger.metadata)} already exists and ${whose}, so this ${parent.kind} leaves it alone: delete it, or use another name`,
      { reason: "ChildNotOwned" },
    );
  }
}

export function isChildOf(child: Stored, parent: Stored): boolean {
  const owner = controllerOf(child);
  if (owner) return owner.uid === parent.metadata.uid;
  return child.metadata.annotations?.[OWNER_ANNOTATION] === objectId(parent, parent.metadata);
}

/** The id of the object that a child names as its parent. A list, to serve as an index. */
export function parentIds(child: Stored): string[] {
  const owner = controllerOf(child);
  if (!owner) return [child.metadata.annotations?.[OWNER_ANNOTATION] ?? ""];
  // A reference does not say whether its owner is namespaced.
  return [objectId(owner, owner), objectId(owner, { name: owner.name, namespace: child.metadata.namespace })];
}

/** The key of the child's parent, if that is of the given kind. */
export function parentKey(child: Stored, kind: Kind): string | undefined {
  const owner = controllerOf(child);
  if (owner) {
    if (owner.kind !== kind.kind || groupOf(owner) !== groupOf(kind)) return undefined;
    return keyOf({ name: owner.name, namespace: kind.namespaced ? child.metadata.namespace : undefined });
  }
  const id = child.metadata.annotations?.[OWNER_ANNOTATION];
  const prefix = objectId(kind, { name: "" });
  return id?.startsWith(prefix) ? id.slice(prefix.length) : undefined;
}

/** The fields to apply: all but the child's identity, which no field manager owns. */
export type ChildFields = Record<string, unknown> & { metadata: ObjectMeta };

export interface ChildRequest {
  kind: Kind;
  ref: ObjectRef;
  input: KubeObject;
  parent: Stored;
  labels: Record<string, string>;
  owner: boolean;
}

function checkOwnerReference({ kind, ref, parent, input }: ChildRequest): void {
  const refuse = (why: string): never => {
    throw new TerminalError(`${kind.kind} ${keyOf(ref)} cannot be a child of this ${parent.kind}: ${why}`, {
      reason: "IllegalOwnerReference",
    });
  };
  const { namespace, uid } = parent.metadata;
  if (namespace && namespace !== ref.namespace) {
    refuse(`an owner reference cannot leave namespace ${namespace}. Pass { owner: false }`);
  }
  if ((controllerOf(input)?.uid ?? uid) !== uid)
    refuse("it names another controller. Drop that owner reference");
}

export function childFields(request: ChildRequest): ChildFields {
  const { kind, input, parent, labels, owner } = request;
  const { apiVersion: _apiVersion, kind: _kind, metadata: given, ...rest } = cloneJson(input);
  const metadata: ObjectMeta = { labels: { ...given?.labels, ...labels } };
  const owners = given?.ownerReferences?.filter(({ uid }) => uid !== parent.metadata.uid) ?? [];
  const annotations = { ...given?.annotations };
  if (owner) {
    checkOwnerReference(request);
    const { name, uid } = parent.metadata;
    owners.push({
      apiVersion: parent.apiVersion,
      kind: parent.kind,
      name,
      uid,
      controller: true,
      blockOwnerDeletion: true,
    });
  } else annotations[OWNER_ANNOTATION] = objectId(parent, parent.metadata);
  if (owners.length > 0) metadata.ownerReferences = owners;
  if (Object.keys(annotations).length > 0) metadata.annotations = annotations;
  if (given?.finalizers?.length) metadata.finalizers = given.finalizers;
  const fields: ChildFields = { ...rest, metadata };
  if (kind.hasStatus) delete fields.status;
  foldStringData(kind, fields);
  return fields;
}
