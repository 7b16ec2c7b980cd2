import { ClusterRole, ConfigMap, CustomResourceDefinition, Deployment, Namespace } from "@keelson/core";
import {
  buildCrds,
  buildManifests,
  defineController,
  defineResource,
  defineValidatingWebhook,
} from "@keelson/operator";
import { explore, startTestCluster, type Step } from "@keelson/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { Widget } from "../runtime/widget.ts";
import { useCluster } from "../support/cluster.ts";

const theirs = useCluster({ controllerManager: true, crds: [Widget] });

const names = { group: "existing.keelson.dev", version: "v1", spec: z.object({}) } as const;
const Tenant = defineResource({ ...names, kind: "Tenant", scope: "Cluster" });
const finalizer = { name: "test.keelson.dev/own", preRemove() {} };
const operator = {
  name: "guest",
  controllers: [
    defineController({ for: Widget, finalizer, reconcile() {} }),
    defineController({
      for: Tenant,
      owns: [ClusterRole],
      finalizer,
      async reconcile({ metadata: { name } }, ctx) {
        // With no owner, no garbage collector removes it.
        if (!(await ctx.client.get(ClusterRole, { name })))
          await ctx.client.create(ClusterRole, { metadata: { name } });
      },
    }),
  ],
};

const start = (options?: object) => startTestCluster({ kubeconfig: theirs.plane.kubeconfigPath, ...options });
const everything = () =>
  theirs.kubectl(["get", "ns,crd,clusterroles,clusterrolebindings,widgets", "-A", "--output=name"]);

test("runs an operator on a named cluster, and leaves it as it was", async () => {
  await theirs.install(buildCrds(operator).filter(({ metadata }) => metadata?.name?.startsWith("widgets.")));
  const old = await theirs.admin.create(Widget, { metadata: { namespace: "default", name: "a" }, spec: {} });
  const kept = await theirs.admin.create(ConfigMap, { metadata: { namespace: "default", name: "kept" } });
  const before = await everything();

  const cluster = await start({ operators: [operator], crds: [Widget] });
  await cluster.run(
    operator,
    async (t) => {
      const ref = { namespace: t.namespace, name: "a" };
      await t.client.create(Widget, { metadata: ref, spec: {} });
      await t.client.create(Tenant, { metadata: { name: "acme" }, spec: {} });
      await t.client.create(ConfigMap, { metadata: { ...ref, finalizers: ["test.keelson.dev/block"] } });
      await t.client.create(ConfigMap, { metadata: { namespace: "default", name: "added" } });
      const metadata = { namespace: "default", name: "kept" };
      await t.client.apply(ConfigMap, { metadata }, { fieldManager: "test" });
      await t.settle();
      expect((await t.client.get(Widget, ref))?.metadata.finalizers).toEqual([finalizer.name]);
      expect((await t.client.get(Widget, old.metadata))?.metadata.finalizers).toEqual([finalizer.name]);
      expect(await t.client.get(ClusterRole, { name: "acme" })).toBeDefined();
      expect((await t.client.list(Deployment)).items).toEqual([]);
      expect(() => t.simulateWorkloads()).toThrow(/would fight .* without "kubeconfig"/);
    },
    { allNamespaces: true },
  );
  expect(() => cluster.plane).toThrow(/has no `plane`/);
  await expect(start({ operators: [operator] })).rejects.toThrow(/tenants.* belongs to another test run/);
  await cluster.stop();

  expect(await everything()).toBe(before);
  expect((await theirs.admin.get(Widget, old.metadata))?.metadata.finalizers).toBeUndefined();
  expect((await theirs.admin.get(ConfigMap, kept.metadata))?.metadata.uid).toBe(kept.metadata.uid);
  expect(await theirs.admin.get(ConfigMap, { namespace: "default", name: "added" })).toBeUndefined();
});

test("the explorer deletes only what a run made, and skips no other program's finalizer", async () => {
  const old = await theirs.admin.create(ClusterRole, { metadata: { name: "old" } });
  const labeller = defineController({
    for: Widget,
    owns: [ClusterRole],
    async reconcile(_, ctx) {
      const { resourceVersion } = (await ctx.client.get(ClusterRole, { name: "old" }))?.metadata ?? {};
      const metadata = { name: "old", resourceVersion, labels: { seen: "yes" } };
      await ctx.client.apply(ClusterRole, { metadata }, { fieldManager: "labeller" });
    },
  });
  const held: string[] = [];
  const step: Step = async ({ client, namespace }) => {
    held.push(namespace);
    await client.create(ClusterRole, { metadata: { name: namespace, finalizers: ["example.com/theirs"] } });
    await client.create(Widget, { metadata: { namespace, name: "a" }, spec: {} });
  };
  await using cluster = await start();
  const only = "restore step 1";
  const visitor = { name: "labeller", controllers: [labeller] };
  const report = await explore({ cluster, operator: visitor, steps: [step], only });

  expect(report).toMatchObject({ failures: [], notExplored: [{ perturbation: only }] });
  expect(await theirs.admin.get(ClusterRole, { name: "old" })).toMatchObject({
    metadata: { uid: old.metadata.uid, labels: { seen: "yes" } },
  });
  for (const name of held)
    expect((await theirs.admin.get(ClusterRole, { name }))?.metadata.finalizers).toEqual([
      "example.com/theirs",
    ]);
});

test("changes no CRD that the cluster has, and takes back those that went in before it", async () => {
  const read = () => theirs.admin.get(CustomResourceDefinition, { name: "widgets.test.keelson.dev" });
  const [before, definition] = [await everything(), await read()];
  const other = defineResource({ ...names, group: "test.keelson.dev", kind: "Widget" });
  await expect(start({ crds: [Tenant, other] })).rejects.toThrow(
    "The cluster has another CustomResourceDefinition widgets.test.keelson.dev",
  );
  expect([await everything(), await read()]).toEqual([before, definition]);
});

test("refuses an operator that is deployed there, in any namespace", async () => {
  const deployed = { name: "resident", controllers: [defineController({ for: Widget, reconcile() {} })] };
  await theirs.install(buildManifests(deployed, { namespace: "operators" }));
  await using cluster = await start();
  await expect(cluster.run(deployed, () => {})).rejects.toThrow("resident is deployed in operators");
});

test("refuses webhooks and conversion, before it installs anything", async () => {
  const webhooks = [defineValidatingWebhook({ name: "a.test.keelson.dev", for: Widget, validate() {} })];
  const guard = { name: "guard", controllers: [], webhooks };
  const v0 = { spec: names.spec, toHub: () => ({ spec: {} }), fromHub: () => ({ spec: {} }) };
  const Site = defineResource({ ...names, kind: "Site", versions: { v1alpha1: v0 } });
  const converter = { name: "converter", controllers: [defineController({ for: Site, reconcile() {} })] };

  await expect(start({ operators: [converter] })).rejects.toThrow("converter serves conversion");
  await using cluster = await start();
  await expect(cluster.run(guard, () => {})).rejects.toThrow("guard serves webhooks");
  expect(await theirs.admin.get(Namespace, { name: "guard-system" })).toBeUndefined();
});

test("never falls back on the default kubeconfig", async () => {
  vi.stubEnv("KUBECONFIG", theirs.plane.kubeconfigPath);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(startTestCluster({ kubeconfig: "" })).rejects.toThrow("path is empty");
  await expect(start({ kubeconfig: `${theirs.plane.directory}/none` })).rejects.toThrow("does not exist");
  await expect(startTestCluster({ context: "keelson" })).rejects.toThrow('"context" needs "kubeconfig"');
  await expect(start({ context: "other" })).rejects.toThrow("other");
});
