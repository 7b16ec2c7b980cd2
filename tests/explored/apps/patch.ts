import {
  type Client,
  ConfigMap,
  getCondition,
  Namespace,
  Role,
  RoleBinding,
  ServiceAccount,
  SubjectAccessReview,
} from "@keelson/core";
import type { ExploreEditsOptions, ExploreOptions, TestCluster, TestContext } from "@keelson/testing";
import { expect, vi } from "vitest";
import { operator } from "../../../apps/patch-operator/src/operator.ts";
import { Patch } from "../../../apps/patch-operator/src/resource.ts";
import { edits, type ExploredApp, faults } from "../exploration.ts";

const labels = { trusts: "ca" };
const at = ({ namespace }: TestContext, name: string) => ({ namespace, name });
const edit = (t: TestContext, name: string, data: Record<string, string>) =>
  t.client.patch(ConfigMap, at(t, name), { type: "merge", body: { data } });
const addTarget = (t: TestContext, name: string) =>
  t.client.create(ConfigMap, { metadata: { ...at(t, name), labels }, data: { own: name } });

function sharingIn(namespace: string) {
  const configMaps = { apiVersion: "v1", kind: "ConfigMap", namespace };
  const ca = {
    targetObjectRef: { ...configMaps, labelSelector: { matchLabels: labels } },
    sourceObjectRefs: [{ ...configMaps, name: "ca", fieldPath: ".data.ca" }],
    patchTemplate: 'data: {ca: "{{ index . 1 }}"}',
  };
  return { serviceAccountRef: { name: "patcher" }, patches: { ca } };
}

/** Gives the run an account that may patch the ConfigMaps of `namespace`. */
async function addAccount(admin: Client, t: TestContext, namespace: string) {
  const account = at(t, "patcher");
  await admin.create(ServiceAccount, { metadata: account });
  const metadata = { namespace, name: namespace === t.namespace ? "patcher" : t.namespace };
  const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["get", "list", "watch", "patch"] }];
  await admin.create(Role, { metadata, rules });
  await admin.create(RoleBinding, {
    metadata,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: metadata.name },
    subjects: [{ kind: "ServiceAccount", ...account }],
  });
  const resourceAttributes = { namespace, resource: "configmaps", verb: "patch" };
  const review = {
    metadata: {},
    spec: { user: `system:serviceaccount:${t.namespace}:patcher`, resourceAttributes },
  };
  await vi.waitUntil(async () => (await admin.create(SubjectAccessReview, review)).status?.allowed, 30_000);
}

/** A value is copied to every labelled ConfigMap, while it changes and targets drift and appear. */
function patchScenario({ client: admin }: TestCluster): ExploreOptions {
  return {
    operator,
    async before(t) {
      await addAccount(admin, t, t.namespace);
      await t.client.create(ConfigMap, { metadata: at(t, "ca"), data: { ca: "first" } });
      await addTarget(t, "web");
    },
    steps: [
      (t) => t.client.create(Patch, { metadata: at(t, "share"), spec: sharingIn(t.namespace) }),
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

/** The source goes and comes back, the Patch is rewritten, and it is deleted. */
function failingScenario(cluster: TestCluster): ExploreOptions {
  const rewritten = { spec: { patches: { ca: { patchTemplate: 'data: {copy: "{{ index . 1 }}"}' } } } };
  return {
    operator,
    before: patchScenario(cluster).before,
    steps: [
      (t) => t.client.create(Patch, { metadata: at(t, "share"), spec: sharingIn(t.namespace) }),
      async (t) => {
        // A Patch that never saw the source rightly leaves the target as it was.
        expect((await t.client.get(ConfigMap, at(t, "web")))?.data?.ca).toBe("first");
        await t.client.delete(ConfigMap, at(t, "ca"));
      },
      (t) => t.client.create(ConfigMap, { metadata: at(t, "ca"), data: { ca: "first" } }),
      (t) => t.client.patch(Patch, at(t, "share"), { type: "merge", body: rewritten }),
      async (t) => {
        expect((await t.client.get(ConfigMap, at(t, "web")))?.data?.copy).toBe("first");
        await t.client.delete(Patch, at(t, "share"));
      },
    ],
    invariants: {
      "the Patch reports an error exactly while its source is missing": async (t) => {
        const patch = await t.client.get(Patch, at(t, "share"));
        const source = await t.client.get(ConfigMap, at(t, "ca"));
        expect(getCondition(patch, "ReconcileError")?.status).toBe(source ? undefined : "True");
      },
    },
  };
}

/** A sample cannot name its run's namespace, so the targets have one that lasts, and count as outside state. */
async function patchSample({ client: admin }: TestCluster): Promise<ExploreEditsOptions<typeof Patch>> {
  const namespace = "targets";
  await admin.create(Namespace, { metadata: { name: namespace } });
  const fixtures = [
    { metadata: { namespace, name: "ca" }, data: { ca: "first" } },
    { metadata: { namespace, name: "web", labels }, data: { own: "web" } },
  ];
  const entry = "spec.patches.*";
  return {
    operator,
    kind: Patch,
    from: { spec: sharingIn(namespace) },
    before: (t) => addAccount(admin, t, namespace),
    values: {
      [`${entry}.patchTemplate`]: ["data: {ca: fixed}", "{{", "{{ index . 2 }}", "[1]", "data: {ca: 1}", ""],
      [`${entry}.targetObjectRef.name`]: ["web", "absent", "a/b", ""],
      [`${entry}.sourceObjectRefs[].name`]: ["{{ .metadata.name }}", "absent", "{{", ""],
    },
    outside: {
      async reset() {
        for (const fixture of fixtures) {
          await admin.delete(ConfigMap, fixture.metadata);
          await admin.create(ConfigMap, fixture);
        }
      },
      snapshot: async () =>
        Object.fromEntries(
          (await admin.list(ConfigMap, { namespace })).items.map(({ metadata, data }) => [
            metadata.name,
            data,
          ]),
        ),
    },
    // A patch is never undone: the key that it added stays when its entry changes or goes.
    ignore: ({ object, path, expected }) =>
      object === "outside" && path.endsWith(".ca") && expected === undefined,
  };
}

export const patchApp: ExploredApp = {
  operator,
  explorations: {
    faults: faults(patchScenario, [
      "merge steps 1-2",
      "merge steps 2-3",
      "restore step 2",
      "crash-after patch Patch/status #1, step 1",
    ]),
    "faults-while-failing": faults(failingScenario),
    edits: edits(patchSample),
  },
};
