import { getField, isRecord, type Stored } from "@keelson/operator";
import { patchOfManager } from "../plan/index.ts";

function ownsPartOf(fields: unknown, change: unknown): boolean {
  if (!isRecord(fields)) return false;
  if (!isRecord(change)) return true;
  return Object.entries(change).some(([key, part]) => ownsPartOf(getField(fields, `f:${key}`), part));
}

/** Tells who undid a patch: from `managedFields`, or else from this process's own writes. */
export class Rivals {
  /** By uid. `managedFields` shows no removals, and nothing at all on an object that was created empty. */
  readonly #lastWrites = new Map<string, { version: string; manager: string }>();

  noteWrite({ metadata }: Stored, manager: string): void {
    this.#lastWrites.set(metadata.uid, { version: metadata.resourceVersion, manager });
  }

  forget(uid: string): void {
    this.#lastWrites.delete(uid);
  }

  /** `change` names the fields in dispute. */
  describe({ metadata }: Stored, change: unknown, ownManager: string): string {
    const owner = metadata.managedFields
      ?.filter(({ manager, fieldsV1 }) => manager !== ownManager && ownsPartOf(fieldsV1, change))
      .toSorted((a, b) => (a.time ?? "").localeCompare(b.time ?? ""))
      .at(-1);
    const last = this.#lastWrites.get(metadata.uid);
    const isLatest = last?.version === metadata.resourceVersion && last.manager !== ownManager;
    const manager = owner?.manager ?? (isLatest ? last.manager : undefined);
    if (!manager) return "another writer";
    const patch = patchOfManager(manager);
    return patch ? `Patch ${patch}` : `field manager "${manager}"`;
  }
}
