import { mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stopControlPlane } from "@keelson/control-plane";
import { getCondition, Secret } from "@keelson/core";
import type { ExploreEditsOptions, ExploreOptions, Step } from "@keelson/testing";
import { expect, onTestFinished } from "vitest";
import { Cluster } from "../../../apps/cluster-operator/src/cluster.ts";
import { FOLDER_ANNOTATION } from "../../../apps/cluster-operator/src/machine.ts";
import { operator } from "../../../apps/cluster-operator/src/operator.ts";
import { run } from "../../control-plane/observe.ts";
import { edits, type ExploredApp, faults } from "../exploration.ts";

/** Every run starts a real control plane here. */
export async function useMachine() {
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

  return { operator, config: { stateDir }, timeout: "90s", outside: { reset, snapshot } } as const;
}

const dev = (namespace: string) => ({ namespace, name: "dev" });

/** One Cluster is made, and `end` is to make it go. */
async function clusterScenario(end: Step): Promise<ExploreOptions> {
  const machine = await useMachine();
  return {
    ...machine,
    steps: [(t) => t.client.create(Cluster, { metadata: dev(t.namespace), spec: {} }), end],
    invariants: {
      "a Cluster has one folder, one of each program and a kubeconfig, and leaves none": async (t) => {
        const cluster = await t.client.get(Cluster, dev(t.namespace));
        const secret = await t.client.get(Secret, { namespace: t.namespace, name: "dev-kubeconfig" });
        expect(await machine.outside.snapshot()).toEqual(
          cluster
            ? {
                folders: [cluster.metadata.annotations?.[FOLDER_ANNOTATION]],
                programs: ["etcd", "kube-apiserver", "kube-controller-manager"],
              }
            : { folders: [], programs: [] },
        );
        expect(getCondition(cluster, "Ready")?.status).toBe(cluster && "True");
        expect(secret?.metadata.ownerReferences?.[0]?.uid).toBe(cluster?.metadata.uid);
      },
      "a Cluster whose time is over has gone": async (t) =>
        (await t.client.get(Cluster, dev(t.namespace)))?.spec.ttl === undefined,
    },
  };
}

const deletion = () => clusterScenario((t) => t.client.delete(Cluster, dev(t.namespace)));

async function expiry(): Promise<ExploreOptions> {
  // The operator's clock is past this by the end of step 1, and the real one does not get there.
  const body = { spec: { ttl: "4m" } };
  const scenario = await clusterScenario((t) =>
    t.client.patch(Cluster, dev(t.namespace), { type: "merge", body }),
  );
  // What ends with step 1 is the same as before a deletion.
  return { ...scenario, skip: (id) => /^(?!stay-down)[^+]*(step 1|steps 1-1)$/.test(id) };
}

async function specs(): Promise<ExploreEditsOptions<typeof Cluster>> {
  return {
    ...(await useMachine()),
    kind: Cluster,
    from: { spec: {} },
    // Time passes, so a short `ttl` would take the sample away.
    values: {
      "spec.ttl": ["100h", "999999h999999m999999s"],
      "spec.serviceCidr": ["10.0.0.0/28", "172.16.0.0/12"],
    },
  };
}

export const clusterApp: ExploredApp = {
  operator,
  explorations: {
    faults: faults(deletion),
    // Runs are costly, so CI has one: a cache that still shows the Cluster must not bring its control plane back.
    expiry: faults(expiry, ["old-view clusters.cluster.keelson.dev, steps 2-2"]),
    edits: edits(specs),
  },
};
