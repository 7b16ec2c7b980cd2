import { cloneJson, getField, isRecord } from "@keelson/core";
import { diff } from "./diff.ts";

/** A map's key, or a list's item with its `name`, if it has one. */
export type FieldStep = string | { index: number; name: string | undefined };

/** One field that is added, removed or, with both values, changed. */
export interface FieldChange {
  path: FieldStep[];
  before?: unknown;
  after?: unknown;
}

function nameOf(item: unknown): string | undefined {
  return isRecord(item) && typeof item.name === "string" ? item.name : undefined;
}

function locate(document: unknown, pointer: string): { path: FieldStep[]; parent: unknown; value: unknown } {
  const path: FieldStep[] = [];
  let parent: unknown;
  let value = document;
  for (const step of pointer.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    parent = value;
    if (Array.isArray(value)) {
      value = value[Number(key)];
      path.push({ index: Number(key), name: nameOf(value) });
    } else {
      value = isRecord(value) ? getField(value, key) : undefined;
      path.push(key);
    }
  }
  return { path, parent, value };
}

function withoutBookkeeping(object: { metadata?: object }): unknown {
  const bookkeeping = { managedFields: undefined, resourceVersion: undefined, generation: undefined };
  return { ...object, metadata: { ...object.metadata, ...bookkeeping } };
}

/** How two states of a Kubernetes object differ, for people to read. Versions and `managedFields` do not count. */
export function fieldChanges(before: { metadata?: object }, after: { metadata?: object }): FieldChange[] {
  const current = cloneJson(withoutBookkeeping(before));
  return diff(current, withoutBookkeeping(after)).map((operation) => {
    const { path, parent, value } = locate(current, operation.path);
    const last = path.at(-1);
    // List indexes count from the result of the operations before.
    if (Array.isArray(parent) && typeof last === "object") {
      if (operation.op === "add") parent.splice(last.index, 0, operation.value);
      if (operation.op === "remove") parent.splice(last.index, 1);
    }
    if (operation.op === "replace") return { path, before: value, after: operation.value };
    if (operation.op !== "add") return { path, before: value };
    if (typeof last === "object") last.name = nameOf(operation.value);
    return { path, after: operation.value };
  });
}
