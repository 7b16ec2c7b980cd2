import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";

export interface Owner {
  namespace?: string;
  name: string;
  /** Identifies the Kubernetes cluster that stores the Cluster object. */
  managedFrom: string;
}

const ownerFile = "owner.json";
const uidPattern = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/;

/**
 * A folder for each cluster, named by its uid. The folders are also the count of clusters.
 *
 * Guarantees: a folder appears and disappears by one rename, so a crash leaves at most a `.partial` one.
 */
export class StateFolders {
  readonly #root: string;

  constructor(root: string) {
    mkdirSync(root, { recursive: true, mode: 0o700 });
    this.#root = root;
  }

  pathOf(uid: string): string {
    return join(this.#root, uid);
  }

  /** Of whole and partial folders. */
  uids(): string[] {
    return [...new Set(readdirSync(this.#root).flatMap((name) => uidPattern.exec(name)?.[0] ?? []))];
  }

  isClaimed(uid: string): boolean {
    return existsSync(join(this.pathOf(uid), ownerFile));
  }

  /** Whether the cluster has a folder now. Synchronous, so that two passes cannot both take the last place. */
  claim(uid: string, owner: Owner, limit: number): boolean {
    if (this.isClaimed(uid)) return true;
    if (this.uids().filter((other) => this.isClaimed(other)).length >= limit) return false;
    const partial = this.#partialOf(uid);
    mkdirSync(partial, { recursive: true, mode: 0o700 });
    writeFileSync(join(partial, ownerFile), JSON.stringify(owner), { flush: true });
    renameSync(partial, this.pathOf(uid));
    return true;
  }

  async ownerOf(uid: string): Promise<Owner> {
    return JSON.parse(await readFile(join(this.pathOf(uid), ownerFile), "utf8")) as Owner;
  }

  async remove(uid: string): Promise<void> {
    await this.removePartial(uid);
    if (!existsSync(this.pathOf(uid))) return;
    await rename(this.pathOf(uid), this.#partialOf(uid));
    await this.removePartial(uid);
  }

  removePartial(uid: string): Promise<void> {
    return rm(this.#partialOf(uid), { recursive: true, force: true, maxRetries: 3 });
  }

  #partialOf(uid: string): string {
    return `${this.pathOf(uid)}.partial`;
  }
}
