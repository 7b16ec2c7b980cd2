import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { ConfigurationError, messageOf } from "@keelson/operator";

export interface Owner {
  /** Absent for a standalone Cluster. */
  kind?: string;
  namespace?: string;
  name: string;
  /** Identifies the Kubernetes cluster that stores the Cluster object. */
  managedFrom: string;
  /** Absent from a folder of an earlier release, until its cluster is next checked. */
  serviceCidr?: string;
  /** When its object was found gone. Nothing runs in such a folder, and it takes no place under the limit. */
  orphanedAt?: string;
}

/** A Cluster that looks for its folder. */
export interface Seeker extends Omit<Owner, "orphanedAt"> {
  uid: string;
  /** The folder that the object says it had. */
  remembered?: string;
}

const ownerFile = "owner.json";
const uidPattern = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/;

function writeOwner(folder: string, record: string): void {
  const path = join(folder, ownerFile);
  writeFileSync(`${path}.partial`, record, { flush: true });
  renameSync(`${path}.partial`, path);
}

/**
 * A folder for each cluster, named by the uid of the object that first had it. The folders are also the count of clusters.
 *
 * Guarantees: a folder appears and disappears by one rename, so a crash leaves at most a `.partial` one.
 */
export class StateFolders {
  readonly #root: string;

  constructor(root: string) {
    try {
      mkdirSync(root, { recursive: true, mode: 0o700 });
      accessSync(root, constants.W_OK);
    } catch (cause) {
      const advice = 'choose another --state-dir or, in a pod, apply "manifests --fs-group 65532"';
      throw new ConfigurationError(`Cannot write to ${root} (${messageOf(cause)}): ${advice}`, { cause });
    }
    this.#root = root;
  }

  pathOf(id: string): string {
    return join(this.#root, id);
  }

  /** Of whole and partial folders. */
  ids(): string[] {
    return [...new Set(readdirSync(this.#root).flatMap((name) => uidPattern.exec(name)?.[0] ?? []))];
  }

  isClaimed(id: string): boolean {
    return existsSync(join(this.pathOf(id), ownerFile));
  }

  /** Whether it counts toward the limit. */
  takesPlace(id: string | undefined): boolean {
    return id !== undefined && this.isClaimed(id) && !this.ownerOf(id)?.orphanedAt;
  }

  /**
   * A restored object has a new uid, so it is known by its name. Another Kubernetes cluster may use that
   * name for something else, so an object from there must also remember the folder. So must one that comes
   * for an orphan's data, since a Cluster that is made anew is to be empty.
   */
  find(seeker: Seeker): string | undefined {
    if (this.isClaimed(seeker.uid)) return seeker.uid;
    const namesakes = this.ids().flatMap((id) => {
      const owner = this.ownerOf(id);
      const fits =
        owner?.name === seeker.name &&
        owner.kind === seeker.kind &&
        owner.namespace === seeker.namespace &&
        (owner.serviceCidr ?? seeker.serviceCidr) === seeker.serviceCidr;
      return fits ? [{ id, ...owner }] : [];
    });
    return (
      namesakes.find(({ id }) => id === seeker.remembered) ??
      namesakes.find(({ managedFrom, orphanedAt }) => managedFrom === seeker.managedFrom && !orphanedAt)
    )?.id;
  }

  /** The cluster's folder, new if there is room. Synchronous, so that two reconciles cannot both take the last place. */
  claim(seeker: Seeker, limit: number): string | undefined {
    const { uid, kind, namespace, name, managedFrom, serviceCidr } = seeker;
    const record = JSON.stringify({ kind, namespace, name, managedFrom, serviceCidr });
    const found = this.find(seeker);
    const isFull = (): boolean => this.ids().filter((id) => this.takesPlace(id)).length >= limit;
    if (!this.takesPlace(found) && isFull()) return undefined;
    if (found) {
      if (JSON.stringify(this.ownerOf(found)) !== record) writeOwner(this.pathOf(found), record);
      return found;
    }
    const partial = this.#partialOf(uid);
    mkdirSync(partial, { recursive: true, mode: 0o700 });
    writeOwner(partial, record);
    renameSync(partial, this.pathOf(uid));
    return uid;
  }

  /** `undefined` without a readable record, so that one damaged folder stops no other cluster. */
  ownerOf(id: string): Owner | undefined {
    try {
      return JSON.parse(readFileSync(join(this.pathOf(id), ownerFile), "utf8")) as Owner;
    } catch {
      return undefined;
    }
  }

  /** The next `claim` of the folder undoes this. */
  markOrphaned(id: string, owner: Owner): void {
    writeOwner(this.pathOf(id), JSON.stringify({ ...owner, orphanedAt: new Date().toISOString() }));
  }

  remove(id: string): void {
    this.removePartial(id);
    if (!existsSync(this.pathOf(id))) return;
    renameSync(this.pathOf(id), this.#partialOf(id));
    this.removePartial(id);
  }

  /** Synchronous, so that it cannot meet a `claim` half-way. */
  removePartial(id: string): void {
    rmSync(this.#partialOf(id), { recursive: true, force: true, maxRetries: 3 });
  }

  #partialOf(id: string): string {
    return `${this.pathOf(id)}.partial`;
  }
}
