import {
  ConfigMap,
  getCondition,
  Role,
  RoleBinding,
  ServiceAccount,
  SubjectAccessReview,
} from "@keelson/core";
import type { ExploreOptions, TestCluster, TestContext } from "@keelson/testing";
import { expect, vi } from "vitest";
import { operator } from "../../../apps/patch-operator/src/operator.ts";
import { Patch } from "../../../apps/patch-operator/src/resource.ts";

const labels = { trusts: "ca" };
const at = ({ namespace }: TestContext, name: string) => ({ namespace, name });
const edit = (t: TestContext, name: string, data: Record<string, string>) =>
  t.client.patch(ConfigMap, at(t, name), { type: "merge", body: { data } });
const addTarget = (t: TestContext, name: string) =>
  t.client.create(ConfigMap, { metadata: { ...at(t, name), labels }, data: { own: name } });

function shareCa(t: TestContext) {
  const configMaps = { apiVersion: "v1", kind: "ConfigMap", namespace: t.namespace };
  const ca = {
    targetObjectRef: { ...configMaps, labelSelector: { matchLabels: labels } },
    sourceObjectRefs: [{ ...configMaps, name: "ca", fieldPath: ".data.ca" }],
    patchTemplate: 'data: {ca: "{{ index . 1 }}"}',
  };
  return t.client.create(Patch, {
    metadata: at(t, "share"),
    spec: { serviceAccountRef: { name: "patcher" }, patches: { ca } },
  });
}

/** A value is copied to every labelled ConfigMap, while it changes and targets drift and appear. */
export function patchScenario({ client: admin }: TestCluster): ExploreOptions {
  async function addAccount(t: TestContext) {
    const metadata = at(t, "patcher");
    await admin.create(ServiceAccount, { metadata });
    const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["get", "list", "watch", "patch"] }];
    await admin.create(Role, { metadata, rules });
    await admin.create(RoleBinding, {
      metadata,
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: metadata.name },
      subjects: [{ kind: "ServiceAccount", ...metadata }],
    });
    const resourceAttributes = { namespace: t.namespace, resource: "configmaps", verb: "patch" };
    const review = {
      metadata: {},
      spec: { user: `system:serviceaccount:${t.namespace}:patcher`, resourceAttributes },
    };
    await vi.waitUntil(async () => (await admin.create(SubjectAccessReview, review)).status?.allowed, 30_000);
  }

  return {
    operator,
    async before(t) {
      await addAccount(t);
      await t.client.create(ConfigMap, { metadata: at(t, "ca"), data: { ca: "first" } });
      await addTarget(t, "web");
    },
    steps: [
      shareCa,
      (t) => edit(t, "ca", { ca: "second" }),
      (t) => edit(t, "web", { ca: "drift" }),
      (t) => addTarget(t, "api"),
    ],
    invariants: {
      "every target has the source's value, and keeps its own data": async (t) => {
        const source = await t.client.get(ConfigMap, at(t, "ca"));
        const { items } = await t.client.list(ConfigMap, {
          namespace: t.namespace,
          labelSelector: "trusts=ca",
        });
        expect(items.map(({ data }) => data)).toEqual(
          items.map(({ metadata }) => ({ own: metadata.name, ca: source?.data?.ca })),
        );
      },
      "the Patch reports success": async (t) =>
        getCondition(await t.client.get(Patch, at(t, "share")), "ReconcileSuccess")?.status === "True",
    },
  };
}
