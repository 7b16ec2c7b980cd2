import { getCondition, MutatingWebhookConfiguration, Namespace, Pod } from "@keelson/core";
import type { ExploreOptions, Step, TestCluster } from "@keelson/testing";
import { expect } from "vitest";
import { operator } from "../../../apps/resource-override-operator/src/operator.ts";
import { OVERRIDE_DOMAIN, OVERRIDE_LABEL } from "../../../apps/resource-override-operator/src/opt-in.ts";
import { ClusterResourceOverride } from "../../../apps/resource-override-operator/src/resource.ts";
import { edits, type ExploredApp, faults } from "../exploration.ts";

const singleton = { name: "cluster" };
const registration = { name: OVERRIDE_DOMAIN };

function configure(memoryRequestToLimitPercent: number): Step {
  const spec = { podResourceOverride: { spec: { memoryRequestToLimitPercent } } };
  return (t) =>
    t.client.apply(ClusterResourceOverride, { metadata: singleton, spec }, { fieldManager: "user" });
}

/** The settings are made, changed, robbed of their webhooks, deleted and made anew. */
function overrideScenario({ client: admin }: TestCluster): ExploreOptions {
  async function requestOfNewPod(namespace: string) {
    const containers = [{ name: "app", image: "pause", resources: { limits: { memory: "100Mi" } } }];
    const pod = { metadata: { namespace, name: "probe" }, spec: { containers } };
    return (await admin.create(Pod, pod, { dryRun: true })).spec?.containers[0]?.resources?.requests?.memory;
  }

  return {
    operator,
    before: ({ namespace: name }) =>
      admin.patch(
        Namespace,
        { name },
        { type: "merge", body: { metadata: { labels: { [OVERRIDE_LABEL]: "true" } } } },
      ),
    steps: [
      configure(50),
      configure(25),
      (t) => t.client.delete(MutatingWebhookConfiguration, registration),
      (t) => t.client.delete(ClusterResourceOverride, singleton),
      configure(75),
    ],
    invariants: {
      "the webhooks are registered exactly while the settings are Available": async (t) => {
        const override = await t.client.get(ClusterResourceOverride, singleton);
        const registered = await t.client.get(MutatingWebhookConfiguration, registration);
        expect(getCondition(override, "Available")?.status).toBe(override && "True");
        expect(registered?.metadata.ownerReferences?.[0]?.uid).toBe(override?.metadata.uid);
        expect(override?.status?.resources?.mutatingWebhookConfigurationRef?.uid).toBe(
          registered?.metadata.uid,
        );
      },
      "a new pod gets the current percentage": async (t) => {
        const override = await t.client.get(ClusterResourceOverride, singleton);
        const percent = override?.spec.podResourceOverride?.spec?.memoryRequestToLimitPercent ?? 100;
        // The API server learns of a registration a moment after it is stored.
        await expect.poll(() => requestOfNewPod(t.namespace), { timeout: 10_000 }).toBe(`${percent}Mi`);
      },
    },
  };
}

export const overrideApp: ExploredApp = {
  operator,
  explorations: {
    faults: faults(overrideScenario, [
      "merge steps 2-3",
      "merge steps 4-5",
      "restore step 2",
      "crash-after apply MutatingWebhookConfiguration #1, step 1",
    ]),
    edits: edits(() => ({
      operator,
      kind: ClusterResourceOverride,
      from: {
        metadata: singleton,
        spec: { podResourceOverride: { spec: { memoryRequestToLimitPercent: 50 } } },
      },
    })),
  },
};
