import { getField, isRecord, type Stored } from "@keelson/operator";
import { patchOfManager } from "../plan/index.ts";

function ownsPartOf(fields: unknown, change: unknown): boolean {
  if (!isRecord(fields)) return false;
  if (!isRecord(change)) return true;
  return Object.entries(change).some(([key, part]) => ownsPartOf(getField(fields, `f:${key}`), part));
}

/** Whoever last wrote the fields that we would change. One who only deletes leaves no trace. */
export function describeRival(target: Stored, change: unknown, ownManager: string): string {
  const manager = target.metadata.managedFields
    ?.filter((entry) => entry.manager !== ownManager && ownsPartOf(entry.fieldsV1, change))
    .toSorted((a, b) => (a.time ?? "").localeCompare(b.time ?? ""))
    .at(-1)?.manager;
  if (!manager) return "another writer";
  const patch = patchOfManager(manager);
  return patch ? `Patch ${patch}` : `field manager "${manager}"`;
}
