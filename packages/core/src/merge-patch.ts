import { getField, isRecord, jsonEqual, setField } from "./json.ts";

/** Applies an RFC 7386 merge patch. Mutates neither input; the result shares their unchanged parts. */
export function applyMergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const result: Record<string, unknown> = isRecord(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) setField(result, key, applyMergePatch(getField(result, key), value));
  }
  return result;
}

/** The smallest merge patch from `before` to `after`. The format cannot set a field to `null`. */
export function createMergePatch(before: unknown, after: unknown): unknown {
  if (!isRecord(before) || !isRecord(after)) return after;
  const patch: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(before)) {
    if (value !== undefined && getField(after, key) === undefined) setField(patch, key, null);
  }
  for (const [key, value] of Object.entries(after)) {
    const old = getField(before, key);
    if (value !== undefined && !jsonEqual(old, value)) setField(patch, key, createMergePatch(old, value));
  }
  return patch;
}
