import { getField, isRecord, type KubeObject } from "@keelson/operator";
import { applyJsonPatch, diff } from "@keelson/patch";

export interface Change {
  sign: "-" | "+";
  /** A JSON Pointer. */
  path: string;
  value: unknown;
}

function withoutBookkeeping(object: KubeObject): unknown {
  const {
    managedFields: _fields,
    resourceVersion: _version,
    generation: _generation,
    ...metadata
  } = object.metadata ?? {};
  return { ...object, metadata };
}

function valueAt(document: unknown, pointer: string): unknown {
  const steps = pointer.split("/").slice(1);
  return steps.reduce((parent, step) => {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    if (Array.isArray(parent)) return parent[Number(key)];
    return isRecord(parent) ? getField(parent, key) : undefined;
  }, document);
}

/** What is removed and added. Unchanged fields are left out, since any of them may hold a secret. */
export function changesBetween(before: KubeObject, after: KubeObject): Change[] {
  const changes: Change[] = [];
  let current = withoutBookkeeping(before);
  for (const operation of diff(current, withoutBookkeeping(after))) {
    const { op, path } = operation;
    if (op === "remove" || op === "replace") changes.push({ sign: "-", path, value: valueAt(current, path) });
    if (op === "add" || op === "replace") changes.push({ sign: "+", path, value: operation.value });
    // List indexes count from the result of the operations before.
    current = applyJsonPatch(current, [operation]);
  }
  return changes;
}
