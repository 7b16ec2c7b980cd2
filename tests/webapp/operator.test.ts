import { join } from "node:path";
import {
  ConfigMap,
  Deployment,
  HorizontalPodAutoscaler,
  Job,
  type Kind,
  PodDisruptionBudget,
  Secret,
  Service,
} from "@keelson/core";
import { simulateWorkloads } from "@keelson/testing";
import { expect, onTestFinished, test } from "vitest";
import { HTTPRoute, ServiceMonitor } from "../../apps/webapp-operator/src/children.ts";
import { operator } from "../../apps/webapp-operator/src/operator.ts";
import { WebApp } from "../../apps/webapp-operator/src/resource.ts";
import { bundleApp } from "../support/bundle.ts";
import { useCluster } from "../support/cluster.ts";
import { readyOf, runInProcess } from "../support/operator.ts";
import { installOperator, repository, startProgram } from "../support/process.ts";
import { crdOf } from "./optional-kinds.ts";

const cluster = useCluster({ crds: [WebApp] });
const migrate = { command: ["migrate"] };

async function open() {
  const { admin } = cluster;
  const namespace = await cluster.namespace();
  const ref = { namespace, name: "shop" };
  const workloads = simulateWorkloads(admin, { namespace, kinds: [Deployment, Job] });
  onTestFinished(() => workloads.stop());
  const template = async () => (await admin.get(Deployment, ref))?.spec?.template;
  const state = async () => ({
    reason: (await readyOf(cluster, WebApp, ref))?.reason,
    image: (await template())?.spec?.containers[0]?.image,
    replicas: (await admin.get(Deployment, ref))?.spec?.replicas,
    jobs: (await admin.list(Job, { namespace })).items.map(
      ({ spec }) => spec?.template.spec?.containers[0]?.image,
    ),
  });
  return {
    admin,
    namespace,
    ref,
    workloads,
    template,
    start: () => runInProcess(cluster, operator, { watchNamespaces: [namespace] }),
    create: (spec: object = {}) =>
      admin.create(WebApp, { metadata: ref, spec: { image: "shop:1", migrate, ...spec } }),
    edit: (spec: object) => admin.patch(WebApp, ref, { type: "merge", body: { spec } }),
    kubectl: (line: string, input?: string) =>
      cluster.kubectl(["-n", namespace, ...line.split(" ")], { input }),
    reaches: (expected: object) => expect.poll(state, { timeout: 30_000 }).toMatchObject(expected),
    names: async (kind: Kind) =>
      (await admin.list(kind, { namespace })).items.map(({ metadata }) => metadata.name),
  };
}

test("a migration that runs or fails holds back the new release, and nothing else", async () => {
  const t = await open();
  await t.start();
  await t.workloads.hang(Job, "shop-migrate");
  await t.create();
  await t.reaches({ reason: "Migrating", image: undefined, jobs: ["shop:1"] });
  await t.workloads.recover(Job, "shop-migrate");
  await t.reaches({ reason: "Reconciled", image: "shop:1", jobs: [] });
  const first = await t.template();

  for (const [order, reason, replicas] of [
    ["hang", "Migrating", 2],
    ["fail", "MigrationFailed", 3],
  ] as const) {
    await t.workloads[order](Job, "shop-migrate");
    await t.edit({ image: "shop:2", port: 9000, env: { NEW: "yes" } });
    await t.kubectl(`scale webapp/shop --replicas=${replicas}`);
    await t.reaches({ reason, image: "shop:1", replicas, jobs: ["shop:2"] });
    await t.kubectl("annotate --overwrite deployment/shop webapp.keelson.dev/release=garbled");
    await t.kubectl("set image deployment/shop app=other");
    await t.reaches({ image: "shop:1" });
    await t.admin.delete(Deployment, t.ref);
    await t.reaches({ reason, image: "shop:1", replicas });
    expect(await t.template()).toEqual(first);
  }
  expect((await readyOf(cluster, WebApp, t.ref))?.message).toMatch("BackoffLimitExceeded. Delete the Job");

  await t.workloads.recover(Job, "shop-migrate");
  await t.kubectl("delete job/shop-migrate");
  await t.reaches({ reason: "Reconciled", image: "shop:2", replicas: 3, jobs: [] });
});

test("a migration is replaced if it has not started, and left to finish if it has", async () => {
  const t = await open();
  const running = await t.start();
  await t.workloads.hang(Job, "shop-migrate");
  await t.create({ image: "shop:typo" });
  await t.reaches({ jobs: ["shop:typo"] });
  await t.edit({ image: "shop:1" });
  await t.reaches({ jobs: ["shop:1"] });
  await t.workloads.hang(Job, "shop-migrate");
  const setReady = (ready: number) =>
    t.admin.patch(
      Job,
      { ...t.ref, name: "shop-migrate" },
      { type: "merge", body: { status: { ready } } },
      { subresource: "status" },
    );
  await setReady(1);
  await running.settle();
  await t.edit({ image: "shop:2" });
  await running.settle();
  await t.reaches({ reason: "Migrating", jobs: ["shop:1"] });
  await setReady(0);
  await t.reaches({ jobs: ["shop:2"] });
  await t.edit({ migrate: null });
  await t.reaches({ reason: "Reconciled", image: "shop:2", jobs: [] });
});

test("pods roll when their configuration changes, but not while it is missing", async () => {
  const t = await open();
  const running = await t.start();
  const settings = { ...t.ref, name: "settings" };
  await t.create({ configMaps: ["settings"], secrets: ["settings"] });
  await t.reaches({ reason: "ReferenceMissing", image: undefined, jobs: [] });
  expect((await readyOf(cluster, WebApp, t.ref))?.message).toBe(
    "Not found: ConfigMap settings, Secret settings",
  );
  for (const kind of [ConfigMap, Secret]) await t.admin.create(kind, { metadata: settings });
  await t.reaches({ reason: "Reconciled" });
  for (const kind of [ConfigMap, Secret]) {
    const before = await t.template();
    await t.admin.patch(kind, settings, { type: "merge", body: { data: { A: "YQ==" } } });
    await expect.poll(t.template).not.toEqual(before);
  }
  await running.settle();
  const before = await t.template();
  await t.admin.delete(ConfigMap, settings);
  await t.reaches({ reason: "ReferenceMissing" });
  await t.edit({ replicas: 2 });
  await t.reaches({ reason: "ReferenceMissing", replicas: 2 });
  expect(await t.template()).toEqual(before);
});

test("status follows a rollout that is slow, stuck, and then done", async () => {
  const t = await open();
  await t.start();
  await t.workloads.hang(Deployment, "shop");
  await t.create();
  await t.reaches({ reason: "RollingOut" });
  await t.workloads.fail(Deployment, "shop");
  await t.reaches({ reason: "RolloutStuck" });
  await t.kubectl("wait --for=condition=Stalled webapp/shop");
  await t.workloads.recover(Deployment, "shop");
  await t.reaches({ reason: "Reconciled" });
});

test.for([
  ["shop:1", "Reconciled", []],
  ["shop:2", "Migrating", ["shop:2"]],
] as const)("a restore that wants %s keeps the password and the release", async ([image, reason, jobs]) => {
  const [old, t] = [await open(), await open()];
  const before = await old.start();
  await old.create();
  await old.reaches({ reason: "Reconciled" });
  await before.stop();
  // As a backup tool does: no uids, owner references, field managers or status.
  for (const kind of [Secret, Deployment, PodDisruptionBudget]) {
    for (const { metadata, ...rest } of (await old.admin.list(kind, { namespace: old.namespace })).items) {
      const { name, labels, annotations } = metadata;
      await t.admin.create<Kind>(kind, {
        ...rest,
        metadata: { namespace: t.namespace, name, labels, annotations },
      });
    }
  }
  await t.workloads.hang(Job, "shop-migrate");
  const app = await t.create({ image, replicas: 2 });
  await t.start();
  await t.reaches({ reason, image: "shop:1", replicas: 2, jobs });
  const [was, is] = await Promise.all(
    [old, t].map(({ namespace }) => t.admin.get(Secret, { namespace, name: "shop-password" })),
  );
  expect(is?.data).toEqual(was?.data);
  expect(is?.metadata.ownerReferences?.[0]?.uid).toBe(app.metadata.uid);
});

test("refuses a name that no Service can have, and an empty range of replicas", async () => {
  const t = await open();
  const dotted = { metadata: { ...t.ref, name: "a.b" }, spec: { image: "shop:1" } };
  await expect(t.admin.create(WebApp, dotted)).rejects.toThrow("must fit a Service");
  await expect(t.create({ autoscale: { min: 3, max: 2 } })).rejects.toThrow("must not exceed");
});

test("the built app runs the example, is autoscaled, and uses optional kinds once they are installed", async () => {
  const t = await open();
  const bundle = await bundleApp("webapp-operator");
  const scope = ["--watch-namespace", t.namespace];
  const { kubeconfig } = await installOperator(cluster, bundle, scope);
  const program = startProgram(bundle, ["run", "--kubeconfig", kubeconfig, ...scope]);
  await program.ready();
  const example = join(repository, "apps/webapp-operator/examples/shop.yaml");
  const skipped = async () => (await t.admin.get(WebApp, t.ref))?.status?.skippedKinds;
  await t.kubectl(`apply -f ${example}`);
  await t.reaches({ reason: "Reconciled", image: "example.com/shop:1.0.0", replicas: 1 });
  expect(await skipped()).toEqual(["ServiceMonitor", "HTTPRoute"]);
  expect(await t.names(Service)).toEqual(["shop", "shop-metrics"]);
  await cluster.install([crdOf(ServiceMonitor), crdOf(HTTPRoute)]);

  // An autoscaler reads its target's scale, finds the pods by its selector, and puts it back with another number.
  const target = (await t.admin.get(HorizontalPodAutoscaler, t.ref))?.spec?.scaleTargetRef;
  const scale = JSON.parse(
    await t.kubectl(`get ${target?.kind}/${target?.name} --subresource=scale -o json`),
  );
  expect(scale.status).toEqual({ replicas: 1, selector: "webapp.keelson.dev/name=shop" });
  expect((await t.template())?.metadata?.labels).toEqual({ "webapp.keelson.dev/name": "shop" });
  delete scale.metadata.resourceVersion;
  const path = `/apis/${target?.apiVersion}/namespaces/${t.namespace}/webapps/shop/scale`;
  await t.kubectl(`replace --raw ${path} -f -`, JSON.stringify({ ...scale, spec: { replicas: 5 } }));
  await t.kubectl(`apply -f ${example}`);
  await t.kubectl("wait --for=jsonpath={.status.replicas}=5 webapp/shop");

  await expect.poll(skipped, { timeout: 30_000 }).toEqual([]);
  for (const kind of [ServiceMonitor, HTTPRoute]) expect(await t.names(kind)).toEqual(["shop"]);
  await t.edit({ metrics: null, route: null, autoscale: null });
  for (const kind of [ServiceMonitor, HTTPRoute, HorizontalPodAutoscaler])
    await expect.poll(() => t.names(kind)).toEqual([]);
  await expect.poll(() => t.names(Service)).toEqual(["shop"]);
  await t.reaches({ reason: "Reconciled", replicas: 5 });
  expect(program.logs.filter(({ level }) => level === "error")).toEqual([]);
});
