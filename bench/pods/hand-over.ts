// SIGKILL of the leader's container, on a real node. It runs as a test, since the node's set-up is the tests'.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ConfigMap, Deployment, isRolledOut, Lease, Pod, type Stored } from "@keelson/core";
import { expect, test } from "vitest";
import { writeLayer } from "../../packages/cli/src/image/layer.ts";
import { onNode } from "../../tests/pods/node/enter.ts";
import { POD_USER } from "../../tests/pods/node/layout.ts";
import { admin, kubectl } from "../../tests/pods/support/cluster.ts";
import { buildApp, deploy } from "../../tests/pods/support/deployed.ts";
import { registry } from "../../tests/pods/support/images.ts";
import { Greeting, isReady, NAMESPACE } from "../compare/arena.ts";
import { interleave, RIVALS } from "../compare/measuring.ts";
import { formatTable, rowsOf, Samples } from "../compare/samples.ts";
import { times } from "../times.ts";

const COUNT = 5000;
const RUNS = 3;
/** It comes late in a list. */
const EDITED = { name: "g999", namespace: NAMESPACE };

/** A Deployment and its Lease share this name. */
interface Contestant {
  name: string;
  namespace: string;
}

async function installGoPeer(): Promise<Contestant> {
  const peer = { name: "greeting-peer", namespace: NAMESPACE };
  const program = join(import.meta.dirname, "../../.tools/greeting-static");
  const layer = join(registry.folder, "peer.tar");
  const image = `${registry.host}/${peer.name}:1`;
  await writeLayer(layer, [{ path: "peer", contents: await readFile(program), executable: true }]);
  await registry.crane("append", "--oci-empty-base", `--new_layer=${layer}`, `--new_tag=${image}`);
  const account = `--serviceaccount=${NAMESPACE}:default`;
  await kubectl("create", "clusterrolebinding", peer.name, "--clusterrole=cluster-admin", account);
  const labels = { app: peer.name };
  const containers = [{ name: "peer", image, command: ["/peer", "--warm"] }];
  const template = { metadata: { labels }, spec: { containers, securityContext: { runAsUser: POD_USER } } };
  await admin.create(Deployment, {
    metadata: peer,
    spec: { replicas: 0, selector: { matchLabels: labels }, template },
  });
  return peer;
}

async function podsOf({ name, namespace }: Contestant): Promise<Stored<Pod>[]> {
  return (await admin.list(Pod, { namespace })).items.filter(({ metadata }) =>
    metadata.name.startsWith(name),
  );
}

async function scale(contestant: Contestant, replicas: number): Promise<void> {
  await admin.patch(Deployment, contestant, { type: "merge", body: { spec: { replicas } } });
  await expect.poll(async () => isRolledOut(await admin.get(Deployment, contestant))).toBe(true);
  await expect.poll(async () => (await podsOf(contestant)).length).toBe(replicas);
}

async function edit(): Promise<void> {
  const name = `Edit ${performance.now()}`;
  await admin.patch(Greeting, EDITED, { type: "merge", body: { spec: { name } } });
  const message = async (): Promise<unknown> => (await admin.get(ConfigMap, EDITED))?.data?.message;
  await expect.poll(message, { interval: 20 }).toBe(`Hello, ${name}!`);
}

/** Each run has new pods, as the kubelet delays a container's second restart by 10 s. */
async function timeKill(contestant: Contestant): Promise<number> {
  await scale(contestant, 2);
  await edit();
  // Lets the standby fill its caches, and keeps the kill from always coming at one point between two renewals.
  await sleep(5000 + Math.random() * 2000);
  const holder = (await admin.get(Lease, contestant))?.spec?.holderIdentity;
  const pod = (await podsOf(contestant)).find(({ metadata }) => holder?.startsWith(metadata.name));
  const container = pod?.status?.containerStatuses?.[0]?.containerID?.replace("containerd://", "") ?? "";
  await onNode("ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", container);
  const killedAt = performance.now();
  await edit();
  const took = performance.now() - killedAt;
  await scale(contestant, 0);
  return took;
}

test("SIGKILL of the leader's container", { timeout: 800_000 }, async () => {
  const { name, namespace } = await deploy(await buildApp("hello-operator"));
  const [keelson, goPeer] = [{ name, namespace }, await installGoPeer()];
  await times(COUNT, (index) =>
    admin.create(Greeting, { metadata: { name: `g${index}`, namespace: NAMESPACE }, spec: { name: "Ada" } }),
  );
  const ready = async (): Promise<number> => (await admin.list(Greeting)).items.filter(isReady).length;
  await expect.poll(ready, { interval: 3000 }).toBe(COUNT);
  await scale(keelson, 0);
  const samples = new Samples();
  for (const peer of interleave(RUNS, RIVALS)) {
    const took = await timeKill(peer === "keelson" ? keelson : goPeer);
    samples.add(`SIGKILL of the container that leads ${COUNT.toLocaleString("en")}`, peer, {
      "edit served ms": took,
    });
  }
  console.log(formatTable(rowsOf(samples.data)));
});
