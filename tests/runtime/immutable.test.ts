import {
  ConnectionError,
  controllerOf,
  Job,
  Pod,
  Secret,
  ServiceAccount,
  StatefulSet,
  ValidatingAdmissionPolicy,
  ValidatingAdmissionPolicyBinding,
} from "@keelson/core";
import { defineController } from "@keelson/runtime";
import { expect, test } from "vitest";
import { useCluster } from "../support/cluster.ts";
import { before } from "../support/operator.ts";
import { scene, Widget } from "./widget.ts";

const cluster = useCluster({ crds: [Widget], controllerManager: true });

const jobs = (onImmutable?: "recreate") =>
  defineController({
    for: Widget,
    owns: [Job],
    async reconcile({ spec: { value: image, items } }, ctx) {
      const spec = { restartPolicy: "Never" as const, containers: [{ name: "c", image }] };
      const backoffLimit = items ? -1 : undefined;
      await ctx.apply(
        Job,
        { metadata: { name: "a" }, spec: { backoffLimit, template: { spec } } },
        { onImmutable },
      );
    },
  });
const imageOf = (job: Job | undefined) => job?.spec?.template.spec?.containers[0]?.image;

test("by default nothing is deleted, the field is named, and nothing is retried until someone acts", async () => {
  const s = await scene(cluster);
  const operator = await s.run(jobs());
  await s.create({ value: "app:1" });
  await operator.settle();
  await s.edit({ value: "app:2" });
  await operator.settle();
  expect(await s.ready()).toMatchObject({
    status: "False",
    reason: "ImmutableField",
    message: expect.stringContaining("spec.template"),
  });
  expect(imageOf(await s.admin.get(Job, s.ref()))).toBe("app:1");
  await s.admin.delete(Job, s.ref());
  await operator.settle();
  expect(imageOf(await s.admin.get(Job, s.ref()))).toBe("app:2");
});

test("recreate makes it again, even after a crash in between, and only if the new one would be accepted", async () => {
  const s = await scene(cluster);
  const isSecondCreate = (_: unknown, job: Job) =>
    imageOf(job) === "app:2" && job.metadata?.resourceVersion === "1";
  const crashing = await s.run(jobs("recreate"), {
    wrapClient: before("apply", isSecondCreate, () => {
      void crashing.stop();
      return Promise.reject(new ConnectionError("Crashed"));
    }),
  });
  await s.create({ value: "app:1" });
  await crashing.settle();
  await s.edit({ value: "app:2" });
  await expect.poll(() => s.admin.get(Job, s.ref())).toBeUndefined();
  await crashing.stop();
  const operator = await s.run(jobs("recreate"));
  await operator.settle();
  const job = await s.admin.get(Job, s.ref());
  expect(imageOf(job)).toBe("app:2");

  const rule = {
    apiGroups: ["batch"],
    apiVersions: ["v1"],
    operations: ["CREATE" as const],
    resources: ["jobs"],
  };
  const validations = [{ expression: "object.spec.template.spec.containers[0].image != 'banned'" }];
  await s.admin.create(ValidatingAdmissionPolicy, {
    metadata: { name: "ban" },
    spec: { matchConstraints: { resourceRules: [rule] }, validations },
  });
  await s.admin.create(ValidatingAdmissionPolicyBinding, {
    metadata: { name: "ban" },
    spec: { policyName: "ban", validationActions: ["Deny"] },
  });
  const template = {
    spec: { restartPolicy: "Never" as const, containers: [{ name: "c", image: "banned" }] },
  };
  const probe = { metadata: s.ref("probe"), spec: { template } };
  await expect.poll(() => s.admin.create(Job, probe, { dryRun: true }).catch(() => "denied")).toBe("denied");
  for (const [spec, text] of [
    [{ value: "banned" }, "denied request"],
    [{ value: "app:3", items: [] }, "backoffLimit"],
  ] as const) {
    await s.edit(spec);
    await operator.settle({ ignoreRetries: true });
    expect(await s.ready()).toMatchObject({ status: "False", message: expect.stringContaining(text) });
    expect((await s.admin.get(Job, s.ref()))?.metadata.uid).toBe(job?.metadata.uid);
  }
});

test("a child that goes while its refusal is looked into is made again, and nothing fails", async () => {
  const s = await scene(cluster);
  const operator = await s.run(jobs(), {
    wrapClient: before(
      "patch",
      (kind) => kind === Job,
      () => s.admin.delete(Job, s.ref(), { propagationPolicy: "Background" }),
    ),
  });
  await s.create({ value: "app:1" });
  await operator.settle();
  await s.edit({ value: "app:2" });
  await expect.poll(() => s.ready()).toMatchObject({ status: "True", observedGeneration: 2 });
  expect(imageOf(await s.admin.get(Job, s.ref()))).toBe("app:2");
  expect(operator.logs.filter(({ level }) => level === "error")).toEqual([]);
});

test("an immutable Secret is made again, and its metadata tells nothing of its values", async () => {
  const s = await scene(cluster);
  await s.run(
    defineController({
      for: Widget,
      owns: [Secret],
      async reconcile({ spec: { value = "" } }, ctx) {
        const secret = { metadata: { name: "a" }, immutable: true, stringData: { value } };
        await ctx.apply(Secret, secret, { onImmutable: "recreate" });
      },
    }),
  );
  const annotationsWith = async (value: string) => {
    await expect.poll(() => s.admin.get(Secret, s.ref())).toMatchObject({ data: { value: btoa(value) } });
    return (await s.admin.get(Secret, s.ref()))?.metadata.annotations;
  };
  await s.create({ value: "first" });
  const first = await annotationsWith("first");
  await s.edit({ value: "second" });
  expect(await annotationsWith("second")).toEqual(first);
});

const statefulSets = (onImmutable?: "orphan") =>
  defineController({
    for: Widget,
    owns: [StatefulSet],
    async reconcile({ spec: { value: storage = "" } }, ctx) {
      const labels = { app: "a" };
      const claim = {
        metadata: { name: "data" },
        spec: { accessModes: ["ReadWriteOnce" as const], resources: { requests: { storage } } },
      };
      const template = { metadata: { labels }, spec: { containers: [{ name: "c", image: "i" }] } };
      const spec = { selector: { matchLabels: labels }, template, volumeClaimTemplates: [claim] };
      await ctx.apply(StatefulSet, { metadata: { name: "a" }, spec }, { onImmutable });
    },
  });

test("orphan gives a StatefulSet new claim templates, and keeps its pod", async () => {
  const s = await scene(cluster);
  await s.admin.apply(ServiceAccount, { metadata: s.ref("default") }, { fieldManager: "test" });
  await s.run(statefulSets("orphan"));
  await s.create({ value: "1Gi" });
  await expect.poll(() => s.ready()).toMatchObject({ status: "True" });
  const { uid } = (await s.admin.get(StatefulSet, s.ref()))!.metadata;
  const owner = { apiVersion: "apps/v1", kind: "StatefulSet", name: "a", uid, controller: true };
  await s.admin.create(Pod, {
    metadata: { ...s.ref("dependent"), ownerReferences: [owner] },
    spec: { containers: [{ name: "c", image: "i" }] },
  });
  await s.edit({ value: "2Gi" });
  await expect.poll(() => s.ready()).toMatchObject({ status: "True", observedGeneration: 2 });
  expect(
    (await s.admin.get(StatefulSet, s.ref()))?.spec?.volumeClaimTemplates?.[0]?.spec?.resources?.requests,
  ).toEqual({ storage: "2Gi" });
  const pod = await s.admin.get(Pod, s.ref("dependent"));
  expect([pod?.metadata.name, controllerOf(pod ?? {})?.uid]).toEqual(["dependent", undefined]);
  expect((await s.events()).filter(({ regarding }) => regarding?.kind === "Widget")).toEqual([]);
});

test("a StatefulSet's refusals say what is wrong with a size, and how to keep the pods", async () => {
  const s = await scene(cluster);
  await s.run(statefulSets());
  const message = async () => (await s.ready())?.message;
  await s.create({ value: "1GB" });
  await expect.poll(message).toContain("(quantities must match");
  await s.edit({ value: "1Gi" });
  await expect.poll(() => s.ready()).toMatchObject({ status: "True" });
  await s.edit({ value: "2Gi" });
  await expect.poll(message).toContain('{ onImmutable: "orphan" }, which keeps its pods');
});
