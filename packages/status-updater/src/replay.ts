import { applyMergePatch, createMergePatch, isRecord, jsonEqual } from "@keelson/core";

export type Status = Record<string, unknown>;

interface TypedEntry extends Record<string, unknown> {
  type: string;
}

export interface StatusChange {
  before: Status;
  after: Status;
}

/** Makes the change on top of `current`. What it did not touch stays, field by field and condition by condition. */
export function replay({ before, after }: StatusChange, current: Status): Status {
  const next = applyMergePatch(current, createMergePatch(before, after)) as Status;
  // With no one else's conditions to keep, the caller's own order stands.
  if (jsonEqual(before.conditions, current.conditions)) return next;
  if (jsonEqual(before.conditions, after.conditions)) return next;

  const [seen, wanted, stored] = [before, after, current].map(conditionsByType);
  if (!seen || !wanted || !stored) return next;
  for (const type of seen.keys()) if (!wanted.has(type)) stored.delete(type);
  for (const [type, condition] of wanted) {
    if (!jsonEqual(condition, seen.get(type))) stored.set(type, succeed(stored.get(type), condition));
  }
  return stored.size > 0 ? { ...next, conditions: [...stored.values()] } : withoutConditions(next, after);
}

/** `undefined` when `conditions` is not a list of typed entries, and so is a field like any other. */
function conditionsByType({ conditions = [] }: Status): Map<string, TypedEntry> | undefined {
  if (!Array.isArray(conditions) || !conditions.every(isTypedEntry)) return undefined;
  return new Map(conditions.map((condition) => [condition.type, condition]));
}

function isTypedEntry(value: unknown): value is TypedEntry {
  return isRecord(value) && typeof value.type === "string";
}

/** A transition that is already stored keeps its time. */
function succeed(stored: TypedEntry | undefined, wanted: TypedEntry): TypedEntry {
  return stored?.lastTransitionTime !== undefined && stored.status === wanted.status
    ? { ...wanted, lastTransitionTime: stored.lastTransitionTime }
    : wanted;
}

function withoutConditions(next: Status, after: Status): Status {
  return { ...next, conditions: after.conditions === undefined ? undefined : [] };
}
