import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ensureControlPlane, stopControlPlane } from "@keelson/control-plane";
import { Namespace, type SetupContext } from "@keelson/operator";
import { Cluster } from "./cluster.ts";
import type { Config } from "./config.ts";
import { StateFolders } from "./state-folders.ts";

interface Wanted {
  metadata: { uid: string; namespace?: string; name: string };
  spec: { serviceCidr: string };
}

interface Access {
  endpoint: { host: string; port: number };
  kubeconfig: string;
}

/** The control planes on this machine. Work on any one of them happens in turn. */
export class Machine {
  readonly #config: Config;
  readonly #context: SetupContext;
  readonly #folders: StateFolders;
  readonly #lastSteps = new Map<string, Promise<unknown>>();
  #managedFrom: string | undefined;

  constructor(config: Config, context: SetupContext) {
    const stateHome = process.env.XDG_STATE_HOME || join(homedir(), ".local/state");
    this.#config = config;
    this.#context = context;
    this.#folders = new StateFolders(resolve(config.stateDir ?? join(stateHome, "keelson/clusters")));
  }

  /** Starts whatever is not running. Gives `undefined` if the cluster is new and there is no room. */
  ensure({ metadata, spec }: Wanted, signal: AbortSignal): Promise<Access | undefined> {
    const { uid, namespace, name } = metadata;
    return this.#inTurn(uid, async () => {
      const owner = { namespace, name, managedFrom: await this.#identify(signal) };
      signal.throwIfAborted();
      if (!this.#folders.claim(uid, owner, this.#config.maxClusters)) return undefined;
      const plane = await ensureControlPlane({
        directory: this.#folders.pathOf(uid),
        address: this.#config.advertiseAddress,
        serviceCidr: spec.serviceCidr,
        signal,
        onProgress: (line) => this.#context.log.info(line, { cluster: `${namespace}/${name}` }),
      });
      const { hostname, port } = new URL(plane.server);
      return {
        endpoint: { host: hostname, port: Number(port) },
        kubeconfig: await readFile(plane.kubeconfigPath, "utf8"),
      };
    });
  }

  /** The processes go first: the folder holds the only record of them. */
  remove(uid: string): Promise<void> {
    return this.#inTurn(uid, async () => {
      await stopControlPlane(this.#folders.pathOf(uid));
      await this.#folders.remove(uid);
    });
  }

  /**
   * Until the operator stops, removes clusters whose object went without its finalizer. Needs no Lease,
   * because a uid that has gone never returns. Never rejects.
   */
  async removeOrphans(): Promise<void> {
    const { log, signal } = this.#context;
    const report = (error: unknown): void => {
      if (!signal.aborted) log.warn("Cannot check for orphaned clusters", { error: String(error) });
    };
    const sweep = async (): Promise<void> => {
      for (const uid of this.#folders.uids()) await this.#removeIfOrphaned(uid).catch(report);
    };
    while (!signal.aborted) {
      await sweep().catch(report);
      await sleep(this.#config.checkSeconds * 1000, undefined, { signal }).catch(report);
    }
  }

  async #removeIfOrphaned(uid: string): Promise<void> {
    const { client, log, signal } = this.#context;
    // A pass is at work on it.
    if (this.#lastSteps.has(uid)) return;
    await this.#inTurn(uid, () => this.#folders.removePartial(uid));
    if (!this.#folders.isClaimed(uid)) return;
    const { managedFrom, ...ref } = await this.#folders.ownerOf(uid);
    // Running with another kubeconfig must not destroy the first one's clusters.
    if (managedFrom !== (await this.#identify(signal))) return;
    if ((await client.get(Cluster, ref, { signal }))?.metadata.uid === uid) return;
    await this.remove(uid);
    log.info("Removed an orphaned cluster", { cluster: `${ref.namespace}/${ref.name}`, uid });
  }

  async #identify(signal: AbortSignal): Promise<string> {
    const { client } = this.#context;
    this.#managedFrom ??= (await client.get(Namespace, { name: "kube-system" }, { signal }))?.metadata.uid;
    if (!this.#managedFrom) throw new Error("The namespace kube-system does not exist yet");
    return this.#managedFrom;
  }

  async #inTurn<T>(uid: string, step: () => Promise<T>): Promise<T> {
    const result = (this.#lastSteps.get(uid) ?? Promise.resolve()).then(step, step);
    this.#lastSteps.set(uid, result);
    try {
      return await result;
    } finally {
      if (this.#lastSteps.get(uid) === result) this.#lastSteps.delete(uid);
    }
  }
}
