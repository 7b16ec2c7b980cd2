// patch-operator's peak memory, its delay from a source to the targets, and its writes after a restart.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient, loadConnection } from "@keelson/client";
import { startControlPlane } from "@keelson/control-plane";
import {
  type Client,
  ConfigMap,
  getCondition,
  type Kind,
  Namespace,
  Role,
  RoleBinding,
  Secret,
  ServiceAccount,
} from "@keelson/core";
import { freePort } from "@keelson/operator";
import { deploy, kubectl } from "./pod.ts";
import { times } from "./times.ts";

const MB = 1e6;
const PATCHES = 200;
const TARGETS_EACH = 10;
const NAMESPACES = 20;
const SECRETS = 1000;
const SECRET_BYTES = 100_000;
const CHANGES = 20;
const PATIENCE = 300_000;

const namespaceOf = (index: number): string => `team-${index % NAMESPACES}`;

async function createTeam(admin: Client, namespace: string): Promise<void> {
  const metadata = { name: "patcher", namespace };
  const rules = [
    { apiGroups: [""], resources: ["configmaps", "secrets"], verbs: ["get", "list", "watch", "patch"] },
  ];
  await admin.create(Namespace, { metadata: { name: namespace } });
  await admin.create(ServiceAccount, { metadata });
  await admin.create(Role, { metadata, rules });
  await admin.create(RoleBinding, {
    metadata,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: metadata.name },
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  });
}

/** Its source is a Secret, in a namespace full of unrelated ones. */
async function createPatch(admin: Client, kind: Kind, index: number): Promise<void> {
  const namespace = namespaceOf(index);
  const name = `group-${index}`;
  const labels = { group: name };
  await admin.create(Secret, { metadata: { name, namespace }, stringData: { value: "first" } });
  for (let target = 0; target < TARGETS_EACH; target++)
    await admin.create(ConfigMap, { metadata: { name: `${name}-${target}`, namespace, labels } });
  const copy = {
    targetObjectRef: {
      apiVersion: "v1",
      kind: "ConfigMap",
      namespace,
      labelSelector: { matchLabels: labels },
    },
    sourceObjectRefs: [{ apiVersion: "v1", kind: "Secret", namespace, name }],
    patchTemplate: "data: {value: {{ (index . 1).data.value | b64dec | quote }} }",
  };
  const patch = {
    metadata: { name, namespace },
    spec: { serviceAccountRef: { name: "patcher" }, patches: { copy } },
  };
  await admin.create(kind, patch);
}

async function whenEnforced(admin: Client, kind: Kind): Promise<void> {
  for (const deadline = performance.now() + PATIENCE; performance.now() < deadline; await sleep(1000)) {
    const { items } = await admin.list(kind);
    if (items.every((item) => getCondition(item, "ReconcileSuccess")?.status === "True")) return;
  }
  throw new Error("The operator did not enforce every Patch in time");
}

/** Milliseconds from sending a source's change until a watch has seen it in all of its targets. */
async function timeChange(admin: Client, index: number): Promise<number> {
  const ref = { name: `group-${index}`, namespace: namespaceOf(index) };
  const scope = { namespace: ref.namespace, labelSelector: `group=${ref.name}` };
  const value = randomBytes(8).toString("hex");
  const { resourceVersion } = await admin.list(ConfigMap, scope);
  const start = performance.now();
  await admin.patch(Secret, ref, { type: "merge", body: { stringData: { value } } });
  const reached = new Set<string>();
  const signal = AbortSignal.timeout(PATIENCE);
  for await (const event of admin.watch(ConfigMap, { ...scope, resourceVersion, signal })) {
    if (event.type === "MODIFIED" && event.object.data?.value === value)
      reached.add(event.object.metadata.name);
    if (reached.size === TARGETS_EACH) return performance.now() - start;
  }
  throw new Error(`A change of ${ref.name} did not reach its targets`);
}

/** The server's own count of requests to write targets and Patches, whether or not they changed anything. */
function countWrites(metrics: string): number {
  return metrics
    .split("\n")
    .filter((line) =>
      /^apiserver_request_total\{.*resource="(configmaps|patches)".*verb="(PATCH|PUT|APPLY)"/.test(line),
    )
    .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

function report(label: string, value: number, unit: string, target: number): void {
  const isMet = value <= target;
  if (!isMet) process.exitCode = 1;
  const figure = `${value.toFixed(0).padStart(6)} ${unit}`.padEnd(11);
  console.log(`${label.padEnd(36)}${figure}(target ${target})${isMet ? "" : "  missed"}`);
}

console.log(
  `patch-operator on Node ${process.versions.node}: ${PATCHES} Patches over ${PATCHES * TARGETS_EACH} targets, ` +
    `beside ${(SECRETS * SECRET_BYTES) / MB} MB of unrelated Secrets.\n`,
);
const plane = await startControlPlane({ controllerManager: false });
const admin = createClient(await loadConnection({ kubeconfig: plane.kubeconfigPath, env: {} }));
const writes = (): number => countWrites(kubectl(plane, ["get", "--raw", "/metrics"]).toString());
try {
  const start = await deploy(plane, "patch-operator", { webhookPort: await freePort() });
  // No pod serves the webhooks while the Patches are created.
  kubectl(plane, ["delete", "mutatingwebhookconfiguration", "mpatch.kb.io"]);
  const Patch = await admin.discover({ apiVersion: "redhatcop.redhat.io/v1alpha1", kind: "Patch" });
  await times(NAMESPACES, (index) => createTeam(admin, namespaceOf(index)));
  await times(SECRETS, (index) =>
    admin.create(Secret, {
      metadata: { name: `unrelated-${index}`, namespace: namespaceOf(index) },
      data: { body: randomBytes(SECRET_BYTES).toString("base64") },
    }),
  );
  await times(PATCHES, (index) => createPatch(admin, Patch, index));

  let pod = start();
  try {
    await whenEnforced(admin, Patch);
    await pod.whenIdle();
    const delays: number[] = [];
    for (let index = 0; index < CHANGES; index++) delays.push(await timeChange(admin, index));
    delays.sort((a, b) => a - b);
    report("Source to all its targets, median", delays[CHANGES / 2] ?? NaN, "ms", 1000);
    report(`Slowest of ${CHANGES}`, delays.at(-1) ?? NaN, "ms", 1000);
    report("Peak memory", (await pod.peakMemory()) / MB, "MB", 200);
    await pod[Symbol.asyncDispose]();

    const before = writes();
    if (before < PATCHES * TARGETS_EACH) throw new Error("The server's metrics do not count the writes");
    pod = start();
    // A change shows that the new process enforces. Its own writes are expected, and not counted.
    await timeChange(admin, PATCHES - 1);
    await pod.whenIdle();
    report("Writes after a restart", writes() - before - TARGETS_EACH, "", 0);
    report("Peak memory after a restart", (await pod.peakMemory()) / MB, "MB", 200);
  } finally {
    await pod[Symbol.asyncDispose]();
  }
} finally {
  admin.close();
  await plane.stop();
}
