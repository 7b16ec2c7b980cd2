import {
  ConfigMap,
  DaemonSet,
  Deployment,
  getCondition,
  isRolledOut,
  Job,
  Pod,
  StatefulSet,
} from "@keelson/core";
import { simulateWorkloads } from "@keelson/testing";
import { expect, test } from "vitest";
import { useCluster } from "../support/cluster.ts";

const cluster = useCluster();
const labels = { app: "a" };
const containers = [{ name: "main", image: "example.invalid/app:1" }];
const replicated = {
  selector: { matchLabels: labels },
  template: { metadata: { labels }, spec: { containers } },
};
const once = { containers, restartPolicy: "Never" } as const;
const KINDS = [Pod, Deployment, StatefulSet, DaemonSet, Job];

async function createAll(namespace: string) {
  const metadata = { name: "a", namespace };
  await cluster.admin.create(Pod, { metadata, spec: { containers, nodeName: "node" } });
  await cluster.admin.create(Deployment, { metadata, spec: { ...replicated, replicas: 3 } });
  await cluster.admin.create(StatefulSet, { metadata, spec: { ...replicated, replicas: 3 } });
  await cluster.admin.create(DaemonSet, { metadata, spec: replicated });
  await cluster.admin.create(Job, {
    metadata,
    spec: { completions: 3, completionMode: "Indexed", template: { spec: once } },
  });
}

function readAll(namespace: string) {
  return Promise.all(KINDS.map((kind) => cluster.admin.get(kind, { name: "a", namespace })));
}

/** kubectl and `isRolledOut` both give this verdict on every kind. */
async function expectVerdict(namespace: string, verdict: boolean) {
  const ask = async (kind: string) => {
    const condition = { Pod: "Ready", Job: "Complete" }[kind];
    const command = condition
      ? ["wait", `--for=condition=${condition}`, "--timeout=0"]
      : ["rollout", "status", "--watch=false"];
    const output = await cluster.kubectl([...command, "-n", namespace, `${kind}/a`]).catch(String);
    expect(output).toMatch(/rolled out|complete|condition (not )?met|Waiting|progress deadline/);
    return [kind, /successfully rolled out|(roll out|update) complete|condition met/.test(output)];
  };
  const expected = KINDS.map(({ kind }) => [kind, verdict]);
  expect(await Promise.all(KINDS.map(({ kind }) => ask(kind)))).toEqual(expected);
  expect((await readAll(namespace)).map((object) => [object?.kind, isRolledOut(object)])).toEqual(expected);
}

test("workloads hang, recover, follow a new spec and then stay quiet", async () => {
  const namespace = await cluster.namespace();
  const ref = { name: "a", namespace };
  await createAll(namespace);
  expect((await readAll(namespace)).some(isRolledOut)).toBe(false);
  await using simulator = simulateWorkloads(cluster.admin, { namespace, otherwise: "hang" });
  await expect.poll(() => simulator.isSettled(), { timeout: 10_000 }).toBe(true);
  await expectVerdict(namespace, false);
  for (const kind of KINDS) await simulator.recover(kind, "a");
  await expectVerdict(namespace, true);

  const body = { spec: { template: { metadata: { annotations: { version: "2" } } } } };
  for (const kind of [Deployment, StatefulSet, DaemonSet]) {
    expect(isRolledOut(await cluster.admin.patch(kind, ref, { type: "merge", body }))).toBe(false);
  }
  await expect.poll(() => simulator.isSettled()).toBe(true);
  const converged = await readAll(namespace);
  await expectVerdict(namespace, true);
  expect(await readAll(namespace)).toEqual(converged);

  await cluster.admin.delete(Pod, ref);
  await expect.poll(() => cluster.admin.get(Pod, ref)).toBeUndefined();
});

test("workloads fail on an order given before they exist, and a failed Job stays failed", async () => {
  const namespace = await cluster.namespace();
  await using simulator = simulateWorkloads(cluster.admin, { namespace });
  for (const kind of KINDS) await simulator.fail(kind, "a");
  await createAll(namespace);
  await expect.poll(() => simulator.isSettled(), { timeout: 10_000 }).toBe(true);
  await expectVerdict(namespace, false);
  for (const kind of KINDS) await simulator.recover(kind, "a");
  const objects = await readAll(namespace);
  expect(objects.map(isRolledOut)).toEqual([true, true, true, true, false]);
  expect(getCondition(objects[4], "Failed")?.status).toBe("True");
  await expect(simulator.fail(ConfigMap, "a")).rejects.toThrow("ConfigMap is not simulated");
});

test("a one-off Pod ends, and a suspended Job waits to be resumed", async () => {
  const namespace = await cluster.namespace();
  const metadata = { name: "a", namespace };
  await using simulator = simulateWorkloads(cluster.admin, { namespace });
  await cluster.admin.create(Pod, { metadata, spec: once });
  await cluster.admin.create(Job, { metadata, spec: { suspend: true, template: { spec: once } } });
  await expect.poll(() => simulator.isSettled(), { timeout: 10_000 }).toBe(true);
  expect((await cluster.admin.get(Pod, metadata))?.status?.phase).toBe("Succeeded");
  expect(isRolledOut(await cluster.admin.get(Job, metadata))).toBe(false);
  await cluster.admin.patch(Job, metadata, { type: "merge", body: { spec: { suspend: false } } });
  await expect.poll(() => simulator.isSettled(), { timeout: 10_000 }).toBe(true);
  expect(isRolledOut(await cluster.admin.get(Job, metadata))).toBe(true);
});
