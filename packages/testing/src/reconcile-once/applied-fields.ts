import { applyMergePatch, createMergePatch, isRecord, type KubeObject } from "@keelson/core";
import { appliedValues, type FieldSet } from "@keelson/runtime";

function fieldsOf(value: unknown): FieldSet {
  if (!isRecord(value)) return {};
  const present = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(present.map(([name, field]) => [`f:${name}`, fieldsOf(field)]));
}

/**
 * Lays `body` over `current` in place of what `manager` applied before, and notes its fields in
 * `managedFields`, by which the runtime skips repeated applies and chooses what to prune. Lists count as atomic.
 */
export function withApplied(current: KubeObject, body: KubeObject, manager: string): KubeObject {
  const { apiVersion: _version, kind: _kind, metadata = {}, ...content } = body;
  const { name, namespace, uid: _uid, resourceVersion: _resourceVersion, ...ownMetadata } = metadata;
  const fields = { ...content, ...(Object.keys(ownMetadata).length > 0 && { metadata: ownMetadata }) };
  const entries = current.metadata?.managedFields ?? [];
  const former = entries.find((entry) => entry.manager === manager && entry.operation === "Apply");
  const before = former ? appliedValues(current, former.fieldsV1 as FieldSet) : {};
  const merged = applyMergePatch(current, createMergePatch(before, fields) ?? {}) as KubeObject;
  const entry = { manager, operation: "Apply", fieldsV1: fieldsOf(fields) };
  const managedFields = [...entries.filter((each) => each !== former), entry];
  return { ...merged, metadata: { ...current.metadata, ...merged.metadata, name, namespace, managedFields } };
}
