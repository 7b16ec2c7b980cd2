import {
  type Actuator,
  type ClusterControllerOptions,
  CoreCluster,
  defineCluster,
  defineClusterController,
  defineInfraCluster,
  defineInfraClusterTemplate,
  RequeueAfterError,
  TestActuator,
} from "@keelson/cluster-actuator";
import {
  ClusterRole,
  getCondition,
  type Kind,
  type ObjectRef,
  requeueAfter,
  TerminalError,
  waiting,
} from "@keelson/core";
import { defineResource } from "@keelson/crd";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { buildManifests } from "@keelson/operator";
import { useCluster } from "../support/cluster.ts";
import { runInProcess, type TestOperatorOptions } from "../support/operator.ts";

const shape = {
  group: "test.keelson.dev",
  spec: z.object({ size: z.int().default(1) }),
  providerStatus: z.object({ id: z.string() }),
};
const Plain = defineCluster(shape);
const Infra = defineInfraCluster({ ...shape, kind: "MetalCluster" });
const Template = defineInfraClusterTemplate({ ...shape, kind: "MetalCluster" });
const Owner = defineResource({
  group: "cluster.x-k8s.io",
  version: "v1beta2",
  kind: "Cluster",
  spec: z.looseObject({}),
});
const cluster = useCluster({ crds: [Plain, Infra, Template, Owner] });
const endpoint = { host: "api.example.com", port: 6443 };

async function start<K extends Kind>(
  options: ClusterControllerOptions<K, never, never, never>,
  run?: TestOperatorOptions,
) {
  const namespace = await cluster.namespace();
  const controller = defineClusterController(options);
  const operator = await runInProcess(
    cluster,
    { name: namespace, controllers: [controller] },
    { watchNamespaces: [namespace], ...run },
  );
  await controller.whenStarted();
  const ref = { namespace, name: "a" };
  return { ...operator, controller, ref, key: `${namespace}/a` };
}

const merge = (kind: Kind, ref: ObjectRef, body: object) =>
  cluster.admin.patch(kind, ref, { type: "merge", body });
const condition = (kind: Kind, ref: ObjectRef, type = "Ready") =>
  expect.poll(async () => getCondition(await cluster.admin.get(kind, ref), type), { timeout: 20_000 });
const gone = (kind: Kind, ref: ObjectRef) =>
  expect.poll(() => cluster.admin.get(kind, ref), { timeout: 20_000 }).toBeUndefined();

describe("a standalone cluster", () => {
  test("gets its finalizer first, shows the report, and loses only our finalizer after a write by the actuator", async () => {
    const seen: unknown[] = [];
    const { ref, key, controller } = await start({
      for: Plain,
      actuator: {
        async reconcile(copy, ctx) {
          seen.push((await ctx.client.get(Plain, copy.metadata))?.metadata.finalizers);
          copy.spec.size = 99;
          return { endpoint, providerStatus: { id: "i-1" }, requeueAfter: "20ms" };
        },
        async delete({ metadata }) {
          await merge(Plain, metadata, { metadata: { labels: { torn: "down" } } });
        },
      },
    });
    await cluster.admin.create(Plain, { metadata: { ...ref, finalizers: ["example.com/other"] } });
    await expect.poll(() => seen.length).toBeGreaterThan(2);
    await condition(Plain, ref).toMatchObject({ status: "True" });
    expect(seen[0]).toEqual(["example.com/other", "test.keelson.dev/cluster"]);
    expect(controller.name).toBe("cluster");
    expect(controller.get(key)).toMatchObject({
      spec: { size: 1 },
      status: { apiEndpoints: [endpoint], providerStatus: { id: "i-1" } },
    });
    await cluster.admin.delete(Plain, ref);
    await expect
      .poll(() => controller.get(ref)?.metadata)
      .toMatchObject({ finalizers: ["example.com/other"], labels: { torn: "down" } });
  });

  test("every form of requeue, from either method, is called again and is no failure", async () => {
    const script = () => [
      () => requeueAfter(5),
      () => waiting("Booting", "Soon", { recheckAfter: 5 }),
      () => Promise.reject(new RequeueAfterError(5)),
      () => Promise.reject(new Error("wrapped", { cause: new RequeueAfterError(5) })),
    ];
    const [creating, deleting] = [script(), script()];
    const failures: unknown[] = [];
    const reasons: unknown[] = [];
    const { ref, logs } = await start({
      for: Plain,
      afterReconcile: (_, error) => error && failures.push(error),
      actuator: {
        reconcile: (copy) => (reasons.push(getCondition(copy, "Ready")?.reason), creating.shift()?.()),
        delete: () => deleting.shift()?.(),
      },
    });
    await cluster.admin.create(Plain, { metadata: ref });
    await condition(Plain, ref).toMatchObject({ status: "True" });
    expect(reasons.slice(0, 5)).toEqual([
      undefined,
      "Provisioning",
      "Booting",
      "Provisioning",
      "Provisioning",
    ]);
    await cluster.admin.delete(Plain, ref);
    await gone(Plain, ref);
    expect([deleting, failures, logs.filter(({ level }) => level === "error")]).toEqual([[], [], []]);
  });

  test("failures are retried without end, reach status, and clear", async () => {
    let failure: Error | undefined = new Error("no quota");
    let calls = 0;
    const act = () => {
      calls++;
      if (failure) throw failure;
    };
    const { ref, key, controller } = await start({
      for: Plain,
      backoff: { max: 10 },
      actuator: { reconcile: act, delete: act },
    });
    const reason = () => expect.poll(() => controller.get(key)?.status?.errorReason);
    await cluster.admin.create(Plain, { metadata: ref });
    await expect.poll(() => calls).toBeGreaterThan(15);
    await condition(Plain, ref).toMatchObject({ status: "False", message: "no quota" });
    expect(controller.get(key)?.status).toMatchObject({
      errorReason: "CreateError",
      errorMessage: "no quota",
    });
    failure = undefined;
    await reason().toBeUndefined();
    failure = new Error("lost");
    await expect(controller.lookupAndReconcile(key)).rejects.toThrow("lost");
    await reason().toBe("UpdateError");
    failure = new TerminalError("cannot shrink", { reason: "UnsupportedChange" });
    await reason().toBe("UnsupportedChange");
    failure = new Error("in use");
    await cluster.admin.delete(Plain, ref);
    await reason().toBe("DeleteError");
    failure = undefined;
    await gone(Plain, ref);
  });

  test("hooks see every path, a manual pass waits for the worker, and a stop waits for both", async () => {
    const actuator = new TestActuator({ blockOnReconcile: true, blockOnDelete: true });
    const calls: string[] = [];
    const { ref, key, controller, stop } = await start({
      for: Plain,
      actuator,
      beforeReconcile: (key) => calls.push(`before ${key}`),
      afterReconcile: (key, error) => calls.push(`${error ? "failed" : "after"} ${key}`),
    });
    onTestFinished(() => actuator.unblock());
    await controller.lookupAndReconcile(key);
    await expect(controller.lookupAndReconcile("a/b/c")).rejects.toThrow("Invalid key");
    expect(calls.splice(0)).toEqual([`before ${key}`, `after ${key}`, "before a/b/c", "failed a/b/c"]);

    await cluster.admin.create(Plain, { metadata: ref });
    await expect.poll(() => actuator.reconcileCallCount).toBe(1);
    const manual = controller.lookupAndReconcile(key);
    await cluster.admin.get(Plain, ref);
    expect(calls).toEqual([`before ${key}`]);
    actuator.unblock();
    actuator.unblock();
    await manual;
    expect(calls.slice(0, 4)).toEqual([`before ${key}`, `after ${key}`, `before ${key}`, `after ${key}`]);

    const blocked = new TestActuator({ blockOnReconcile: true });
    onTestFinished(() => blocked.unblock());
    actuator.reconcile = () => blocked.reconcile();
    await merge(Plain, ref, { spec: { size: 2 } });
    await expect.poll(() => blocked.reconcileCallCount).toBe(1);
    let hasStopped = false;
    const stopped = Promise.all([stop(), controller.whenStopped().then(() => (hasStopped = true))]);
    await cluster.admin.get(Plain, ref);
    expect(hasStopped).toBe(false);
    blocked.unblock();
    await stopped;
    await expect(controller.lookupAndReconcile(key)).rejects.toThrow("not running");
  });
});

describe("the InfraCluster contract", () => {
  async function adopt(ref: ObjectRef, spec = {}) {
    const infrastructureRef = { apiGroup: shape.group, kind: Infra.kind, name: ref.name };
    const { metadata } = await cluster.admin.create(Owner, {
      metadata: { ...ref, name: "owner" },
      spec: { infrastructureRef, ...spec },
    });
    const reference = {
      apiVersion: "cluster.x-k8s.io/v1beta1",
      kind: "Cluster",
      name: "owner",
      uid: metadata.uid,
    };
    await merge(Infra, ref, { metadata: { ownerReferences: [reference] } });
    return metadata;
  }

  test("CRD, label, template and aggregated role", async () => {
    const path =
      "jsonpath={.spec.scope} {.spec.names.listKind} {.metadata.labels.cluster\\.x-k8s\\.io/v1beta2}";
    expect(await cluster.kubectl(["get", "crd", "metalclusters.test.keelson.dev", "-o", path])).toBe(
      "Namespaced MetalClusterList v1",
    );
    const template = {
      metadata: { name: "t", namespace: "default" },
      spec: { template: { metadata: { labels: { a: "b" } }, spec: {} } },
    };
    expect(await cluster.admin.create(Template, template)).toMatchObject({
      kind: "MetalClusterTemplate",
      spec: { template: { metadata: { labels: { a: "b" } }, spec: { size: 1 } } },
    });
    const actuator = new TestActuator();
    const manifests = buildManifests({
      name: "provider",
      controllers: [defineClusterController({ for: Infra, actuator })],
    });
    await cluster.install(
      manifests.filter(({ metadata }) => metadata?.labels?.["cluster.x-k8s.io/aggregate-to-manager"]),
    );
    const { items } = await cluster.admin.list(ClusterRole, {
      labelSelector: "cluster.x-k8s.io/aggregate-to-manager=true",
    });
    expect(items.flatMap(({ rules }) => rules)).toEqual([
      {
        apiGroups: [shape.group],
        resources: [Infra.plural, Template.plural],
        verbs: ["get", "list", "watch", "create", "update", "patch", "delete"],
      },
    ]);
    const inGroup = defineInfraCluster({ ...shape, group: "infrastructure.cluster.x-k8s.io" });
    expect(defineClusterController({ for: inGroup, actuator }).manifests).toEqual([]);
    const spec = { controlPlaneEndpoint: { host: "", port: 65_536 } };
    await expect(cluster.admin.create(Infra, { metadata: template.metadata, spec })).rejects.toThrow(
      /controlPlaneEndpoint/,
    );
  });

  test("waits for an owner, writes the endpoint before status, and stays provisioned", async () => {
    let failureDomains = [{ name: "z1", controlPlane: true }];
    const actuator: Actuator<typeof Infra> = { reconcile: () => ({ endpoint, failureDomains }), delete() {} };
    const { ref, key, controller } = await start({ for: Infra, actuator });
    const created = await cluster.admin.create(Infra, { metadata: ref });
    await expect.poll(() => controller.get(key)).toBeDefined();
    await controller.lookupAndReconcile(key);
    expect(await cluster.admin.get(Infra, ref)).toEqual(created);
    await adopt(ref);
    await condition(Infra, ref).toMatchObject({ status: "True" });
    const { spec, status } = (await cluster.admin.get(Infra, ref)) ?? {};
    expect(spec?.controlPlaneEndpoint).toEqual(endpoint);
    expect(status).toMatchObject({ initialization: { provisioned: true }, failureDomains });
    expect(status?.observedGeneration).toBe(2);

    failureDomains = [...failureDomains, ...failureDomains];
    await expect(controller.lookupAndReconcile(key)).rejects.toThrow(/Duplicate|duplicate/);
    await condition(Infra, ref).toMatchObject({ status: "False" });
    expect(controller.get(key)?.status?.initialization).toEqual({ provisioned: true });
    failureDomains = [];
    await condition(Infra, ref).toMatchObject({ status: "True" });
    expect((await cluster.admin.get(Infra, ref))?.status).not.toHaveProperty("failureDomains");
  });

  test("is not provisioned while its endpoint is refused", async () => {
    const { ref } = await start({
      for: Infra,
      actuator: { reconcile: () => ({ endpoint: { host: "a", port: 0 } }), delete() {} },
    });
    await cluster.admin.create(Infra, { metadata: ref });
    await adopt(ref);
    await condition(Infra, ref).toMatchObject({ status: "False", message: expect.stringContaining("port") });
    expect((await cluster.admin.get(Infra, ref))?.status?.initialization).toBeUndefined();
  });

  test("pauses, waits for the owner's endpoint, and says Deleting before it tears down", async () => {
    const actuator = new TestActuator({ blockOnDelete: true });
    const { ref, key, controller } = await start({ for: Infra, actuator });
    onTestFinished(() => actuator.unblock());
    await cluster.admin.create(Infra, { metadata: ref });
    const owner = await adopt(ref, { paused: true });
    await condition(Infra, ref, "Paused").toMatchObject({ status: "True", reason: "Paused" });
    expect(actuator.reconcileCallCount).toBe(0);
    await merge(CoreCluster, owner, { spec: { paused: false } });
    await condition(Infra, ref).toMatchObject({ reason: "WaitingForEndpoint" });
    await condition(Infra, ref, "Paused").toMatchObject({ status: "False", reason: "NotPaused" });
    await merge(CoreCluster, owner, { spec: { controlPlaneEndpoint: endpoint } });
    await condition(Infra, ref).toMatchObject({ status: "True" });

    await merge(Infra, ref, { metadata: { annotations: { "cluster.x-k8s.io/paused": "" } } });
    await cluster.admin.delete(Infra, ref);
    await expect.poll(() => controller.get(key)?.metadata.deletionTimestamp).toBeDefined();
    await controller.lookupAndReconcile(key);
    expect(actuator.deleteCallCount).toBe(0);
    await cluster.admin.delete(Owner, owner);
    await merge(Infra, ref, { metadata: { annotations: null } });
    await expect.poll(() => actuator.deleteCallCount).toBe(1);
    await condition(Infra, ref).toMatchObject({ status: "False", reason: "Deleting" });
    actuator.unblock();
    await gone(Infra, ref);
  });

  test.each(["annotations", "labels"])("writes nothing when managed-by is in the %s", async (place) => {
    const actuator = new TestActuator();
    const { ref, key, controller } = await start({ for: Infra, actuator });
    await cluster.admin.create(Infra, {
      metadata: { ...ref, [place]: { "cluster.x-k8s.io/managed-by": "" } },
    });
    await adopt(ref);
    const before = await cluster.admin.get(Infra, ref);
    await expect.poll(() => controller.get(key)?.metadata.ownerReferences).toBeDefined();
    await controller.lookupAndReconcile(key);
    expect(await cluster.admin.get(Infra, ref)).toEqual(before);
    expect([before?.status, before?.metadata.finalizers, actuator.reconcileCallCount]).toEqual([
      undefined,
      undefined,
      0,
    ]);
  });

  test("keeps to its watch filter, and only drops the finalizer when there is no owner", async () => {
    const actuator = new TestActuator();
    const { ref, controller } = await start(
      { for: Infra, actuator },
      { selector: "cluster.x-k8s.io/watch-filter=ours" },
    );
    const other = { ...ref, name: "other" };
    await cluster.admin.create(Infra, { metadata: other });
    const labels = { "cluster.x-k8s.io/watch-filter": "ours" };
    await cluster.admin.create(Infra, {
      metadata: { ...ref, labels, finalizers: ["test.keelson.dev/metalcluster"] },
    });
    await cluster.admin.delete(Infra, ref);
    await gone(Infra, ref);
    expect([actuator.deleteCallCount, controller.get(other)]).toEqual([0, undefined]);
  });
});
