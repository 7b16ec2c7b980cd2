import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ensureControlPlane, stopControlPlane } from "@keelson/control-plane";
import { isTerminating, keyOf, Namespace, type SetupContext, Turns } from "@keelson/operator";
import { Cluster, KeelsonCluster } from "./cluster.ts";
import type { Config } from "./config.ts";
import { type Seeker, StateFolders } from "./state-folders.ts";

/** Holds the name of a Cluster's folder, and goes with the object to another Kubernetes cluster. */
export const FOLDER_ANNOTATION = "cluster.keelson.dev/state-folder";

/** A check of a working control plane takes a few requests. */
const patienceMs = 5000;

/** A restore may bring the operator back long before its Clusters. */
const orphanKeptMs = 24 * 3_600_000;

interface Wanted {
  kind: string;
  metadata: { uid: string; namespace?: string; name: string; annotations?: Record<string, string> };
  spec: { serviceCidr: string };
}

interface EnsureOptions {
  signal: AbortSignal;
  /** Told, while the call goes on, that the control plane does not serve. */
  onOutage: (message: string) => void;
}

interface Access {
  folder: string;
  endpoint: { host: string; port: number };
  kubeconfig: string;
}

/** The control planes on this machine. Work on any one name happens in turn. */
export class Machine {
  readonly #config: Config;
  readonly #context: SetupContext;
  readonly #folders: StateFolders;
  readonly #turns = new Turns();
  #managedFrom: string | undefined;

  constructor(config: Config, context: SetupContext) {
    const stateHome = process.env.XDG_STATE_HOME || join(homedir(), ".local/state");
    this.#config = config;
    this.#context = context;
    this.#folders = new StateFolders(resolve(config.stateDir ?? join(stateHome, "keelson/clusters")));
  }

  /** Starts whatever is not running. */
  ensure(cluster: Wanted, { signal, onOutage }: EnsureOptions): Promise<Access | "no room" | "deleted"> {
    const key = keyOf(cluster.metadata);
    return this.#turns.take(key, async () => {
      const seeker = await this.#seeker(cluster, signal);
      // A cache that lags may still show an object whose control plane has been removed.
      if (!this.#folders.takesPlace(this.#folders.find(seeker)) && (await this.#isDeleted(cluster, signal)))
        return "deleted";
      signal.throwIfAborted();
      const folder = this.#folders.claim(seeker, this.#config.maxClusters);
      if (!folder) return "no room";
      const slow = setTimeout(onOutage, patienceMs, "The API server does not answer");
      const plane = await ensureControlPlane({
        directory: this.#folders.pathOf(folder),
        address: this.#config.advertiseAddress,
        serviceCidr: cluster.spec.serviceCidr,
        signal,
        onProgress: (line) => {
          this.#context.log.info(line, { cluster: key });
          onOutage(line);
        },
      }).finally(() => clearTimeout(slow));
      const { hostname, port } = new URL(plane.server);
      return {
        folder,
        endpoint: { host: hostname, port: Number(port) },
        kubeconfig: await readFile(plane.kubeconfigPath, "utf8"),
      };
    });
  }

  /** The folder of the object that this one was copied from, if it is not on this machine. */
  async missingFolder(cluster: Wanted, signal: AbortSignal): Promise<string | undefined> {
    const seeker = await this.#seeker(cluster, signal);
    return seeker.remembered === seeker.uid || this.#folders.find(seeker) ? undefined : seeker.remembered;
  }

  /** Spares a control plane that an object in another Kubernetes cluster has taken over. */
  remove(cluster: Wanted, signal: AbortSignal): Promise<void> {
    return this.#turns.take(keyOf(cluster.metadata), async () => {
      const seeker = await this.#seeker(cluster, signal);
      // With none found, a crash may still have left a partial one.
      const id = this.#folders.find(seeker) ?? seeker.uid;
      const owner = this.#folders.ownerOf(id);
      if (!owner || owner.managedFrom === seeker.managedFrom) await this.#destroy(id);
    });
  }

  /**
   * Until the operator stops, stops clusters whose object went without its finalizer, and removes their data a day
   * later. Needs no Lease, because each operator has its own folders. Never rejects.
   */
  async removeOrphans(): Promise<void> {
    const { log, signal } = this.#context;
    const report = (error: unknown): void => {
      if (!signal.aborted) log.warn("Cannot check for orphaned clusters", { error: String(error) });
    };
    const sweep = async (): Promise<void> => {
      for (const id of this.#folders.ids()) await this.#removeIfOrphaned(id).catch(report);
    };
    while (!signal.aborted) {
      await sweep().catch(report);
      await sleep(this.#config.checkSeconds * 1000, undefined, { signal }).catch(report);
    }
  }

  async #removeIfOrphaned(id: string): Promise<void> {
    const { client, log, signal } = this.#context;
    const owner = this.#folders.ownerOf(id);
    if (!owner) return this.#folders.removePartial(id);
    // Cluster API's objects go without their finalizer when they are moved, and the copy comes for the folder later.
    if (owner.kind) return;
    const { namespace, name, managedFrom } = owner;
    // Running with another kubeconfig must not destroy the first one's clusters.
    if (managedFrom !== (await this.#identify(signal))) return;
    const key = keyOf(owner);
    // A reconcile is at work on it.
    if (this.#turns.isTaken(key)) return;
    await this.#turns.take(key, async () => {
      const cluster = await client.get(Cluster, { namespace, name }, { signal });
      if (cluster && this.#folders.find(await this.#seeker(cluster, signal)) === id) return;
      // A reconcile, here or in another Kubernetes cluster, may have claimed or removed it meanwhile.
      const current = this.#folders.ownerOf(id);
      if (current?.managedFrom !== managedFrom) return;
      if (!current.orphanedAt) {
        await stopControlPlane(this.#folders.pathOf(id));
        this.#folders.markOrphaned(id, current);
        log.info("Stopped an orphaned cluster, whose data is kept for a day", { cluster: key, folder: id });
      } else if (Date.now() - Date.parse(current.orphanedAt) >= orphanKeptMs) {
        await this.#destroy(id);
        log.info("Removed an orphaned cluster", { cluster: key, folder: id });
      }
    });
  }

  async #isDeleted({ kind, metadata }: Wanted, signal: AbortSignal): Promise<boolean> {
    const { client } = this.#context;
    const live = await client.get(kind === Cluster.kind ? Cluster : KeelsonCluster, metadata, { signal });
    return live?.metadata.uid !== metadata.uid || isTerminating(live);
  }

  /** The processes go first: the folder holds the only record of them. */
  async #destroy(id: string): Promise<void> {
    await stopControlPlane(this.#folders.pathOf(id));
    this.#folders.remove(id);
  }

  async #seeker({ kind, metadata, spec }: Wanted, signal: AbortSignal): Promise<Seeker> {
    const { uid, namespace, name, annotations } = metadata;
    const managedFrom = await this.#identify(signal);
    const remembered = annotations?.[FOLDER_ANNOTATION];
    return {
      uid,
      kind: kind === Cluster.kind ? undefined : kind,
      namespace,
      name,
      managedFrom,
      serviceCidr: spec.serviceCidr,
      remembered,
    };
  }

  async #identify(signal: AbortSignal): Promise<string> {
    const { client } = this.#context;
    this.#managedFrom ??= (await client.get(Namespace, { name: "kube-system" }, { signal }))?.metadata.uid;
    if (!this.#managedFrom) throw new Error("The namespace kube-system does not exist yet");
    return this.#managedFrom;
  }
}
