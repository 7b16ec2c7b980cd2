import {
  getCondition,
  LimitRange,
  type LimitRangeItem,
  Namespace,
  Pod,
  type PodSpec,
  type ResourceRequirements,
} from "@keelson/core";
import { expect } from "vitest";
import { operator } from "../../apps/resource-override-operator/src/operator.ts";
import { OVERRIDE_LABEL } from "../../apps/resource-override-operator/src/opt-in.ts";
import {
  ClusterResourceOverride,
  type Settings,
} from "../../apps/resource-override-operator/src/resource.ts";
import type { Cluster } from "../support/cluster.ts";
import { runInProcess } from "../support/operator.ts";

export const OPTED_IN = { [OVERRIDE_LABEL]: "true" };

export function container(resources: ResourceRequirements, name = "app") {
  return { name, image: "pause", resources };
}

export function rigFor(cluster: Cluster) {
  const rig = {
    async namespace(labels: Record<string, string> = OPTED_IN, name?: string) {
      const metadata = { name, generateName: "team-", labels };
      return (await cluster.admin.create(Namespace, { metadata })).metadata.name;
    },
    limitRange: (namespace: string, item: Omit<LimitRangeItem, "type">) =>
      cluster.admin.create(LimitRange, {
        metadata: { namespace, generateName: "limits-" },
        spec: { limits: [{ type: "Container", ...item }] },
      }),
    pod: (namespace: string, spec: PodSpec, labels?: Record<string, string>) =>
      cluster.admin.create(Pod, { metadata: { namespace, generateName: "pod-", labels }, spec }),
    resources: async (namespace: string, resources: ResourceRequirements) =>
      (await rig.pod(namespace, { containers: [container(resources)] })).spec?.containers[0]?.resources,
    /** The memory request that a pod with a limit of 100Mi gets. */
    request: async (namespace: string) =>
      (await rig.resources(namespace, { limits: { memory: "100Mi" } }))?.requests?.memory,

    override: (name = "cluster") => cluster.admin.get(ClusterResourceOverride, { name }),
    condition: async (type: string, name?: string) => getCondition(await rig.override(name), type),
    /** Stores the settings, and waits until the status speaks of them. */
    async configure(
      settings: Settings,
      { name = "cluster", deploymentOverrides }: { name?: string; deploymentOverrides?: object } = {},
    ) {
      // An apply that empties an object turns it into null, which the CRD refuses.
      const spec = {
        podResourceOverride: { spec: { forceSelinuxRelabel: false, ...settings } },
        deploymentOverrides,
      };
      const { metadata } = await cluster.admin.apply(
        ClusterResourceOverride,
        { metadata: { name }, spec },
        { fieldManager: "test", force: true },
      );
      await expect
        .poll(async () => (await rig.override(name))?.status?.observedGeneration)
        .toBe(metadata.generation);
    },
    /** Runs the operator at 50 percent of memory, and waits until the API server calls it. */
    async start(options?: Parameters<typeof runInProcess>[2]) {
      const running = await runInProcess(cluster, operator, options);
      await rig.configure({ memoryRequestToLimitPercent: 50 });
      const namespace = await rig.namespace();
      await running.settle({ ignoreRetries: true });
      await expect.poll(() => rig.request(namespace)).toBe("50Mi");
      return { ...running, namespace };
    },
  };
  return rig;
}
