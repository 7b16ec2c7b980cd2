import { mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stopControlPlane } from "@keelson/control-plane";
import { getCondition, Secret } from "@keelson/core";
import type { ExploreOptions } from "@keelson/testing";
import { expect, onTestFinished } from "vitest";
import { Cluster } from "../../../apps/cluster-operator/src/cluster.ts";
import { operator } from "../../../apps/cluster-operator/src/operator.ts";
import { run } from "../../control-plane/observe.ts";
import { type ExploredApp, faults } from "../exploration.ts";

/** One Cluster is made and deleted. Every run starts a real control plane. */
async function clusterScenario(): Promise<ExploreOptions> {
  const stateDir = await realpath(await mkdtemp(join(tmpdir(), "keelson-explored-")));
  async function reset() {
    for (const name of await readdir(stateDir)) {
      await stopControlPlane(join(stateDir, name));
      await rm(join(stateDir, name), { recursive: true, force: true, maxRetries: 3 });
    }
  }
  onTestFinished(async () => {
    await reset();
    await rm(stateDir, { recursive: true });
  });

  async function snapshot() {
    const { stdout } = await run("ps", ["-A", "-ww", "-o", "args="]);
    const programs = stdout
      .split("\n")
      .filter((line) => line.includes(`=${stateDir}/`))
      .flatMap((line) => /\/bin\/(etcd|kube-[a-z-]+) /.exec(line)?.[1] ?? []);
    return { folders: await readdir(stateDir), programs: programs.toSorted() };
  }

  return {
    operator,
    config: { stateDir },
    timeout: "90s",
    steps: [
      (t) => t.client.create(Cluster, { metadata: { namespace: t.namespace, name: "dev" }, spec: {} }),
      (t) => t.client.delete(Cluster, { namespace: t.namespace, name: "dev" }),
    ],
    invariants: {
      "a Cluster has one folder, one of each program and a kubeconfig, and leaves none": async (t) => {
        const cluster = await t.client.get(Cluster, { namespace: t.namespace, name: "dev" });
        const secret = await t.client.get(Secret, { namespace: t.namespace, name: "dev-kubeconfig" });
        expect(await snapshot()).toEqual(
          cluster
            ? {
                folders: [cluster.metadata.uid],
                programs: ["etcd", "kube-apiserver", "kube-controller-manager"],
              }
            : { folders: [], programs: [] },
        );
        expect(getCondition(cluster, "Ready")?.status).toBe(cluster && "True");
        expect(secret?.metadata.ownerReferences?.[0]?.uid).toBe(cluster?.metadata.uid);
      },
    },
    outside: { reset, snapshot },
  };
}

export const clusterApp: ExploredApp = {
  operator,
  explorations: {
    // Runs are costly, so CI's one run goes to the crash that leaves processes of which no status tells.
    faults: faults(clusterScenario, ['crash-after effect "ensure" #1, step 1']),
  },
};
