import { getField, jsonEqual } from "@keelson/operator";
import { accountOf, type PatchObject } from "../resource.ts";
import type { Account, Accounts } from "./accounts.ts";
import { RunningEntry, type Shared } from "./running-entry.ts";
import { type EntryReport, heldTargets } from "./status.ts";

/** The running entries of one Patch object. */
export class RunningPatch {
  readonly #uid: string;
  readonly #accountName: string;
  readonly #shared: Shared;
  readonly #lease: { account: Account; release: () => void };
  readonly #onReport: () => void;
  readonly #entries = new Map<string, RunningEntry>();
  #generation: number | undefined;

  constructor(patch: PatchObject, shared: Shared, accounts: Accounts, onReport: () => void) {
    this.#uid = patch.metadata.uid;
    this.#accountName = accountOf(patch).name;
    this.#shared = shared;
    this.#lease = accounts.acquire(accountOf(patch));
    this.#onReport = onReport;
  }

  get reports(): Map<string, EntryReport> {
    const sorted = [...this.#entries].toSorted(([a], [b]) => (a < b ? -1 : 1));
    return new Map(sorted.map(([name, { report }]) => [name, report]));
  }

  isFor(patch: PatchObject): boolean {
    return patch.metadata.uid === this.#uid && accountOf(patch).name === this.#accountName;
  }

  /** Stops the entries that were edited or removed, starts the new ones, and applies the others again. */
  update(patch: PatchObject): void {
    const { name: patchName, namespace, generation } = patch.metadata;
    if (generation === this.#generation) return;
    this.#generation = generation;
    const specs = patch.spec?.patches ?? {};
    for (const [name, entry] of this.#entries) {
      if (jsonEqual(entry.spec, getField(specs, name))) entry.resync();
      else {
        entry.stop();
        this.#entries.delete(name);
      }
    }
    for (const [name, spec] of Object.entries(specs)) {
      if (this.#entries.has(name)) continue;
      const entry = new RunningEntry({
        ...this.#shared,
        patch: { name: patchName, namespace },
        name,
        spec,
        account: this.#lease.account,
        held: heldTargets(patch, name),
        onReport: this.#onReport,
      });
      this.#entries.set(name, entry);
    }
  }

  resync(): void {
    for (const entry of this.#entries.values()) entry.resync();
  }

  stop(): void {
    for (const entry of this.#entries.values()) entry.stop();
    this.#lease.release();
  }
}
