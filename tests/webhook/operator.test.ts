import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, get } from "node:https";
import { join } from "node:path";
import {
  ConfigMap,
  MutatingWebhookConfiguration,
  Pod,
  Secret,
  ValidatingWebhookConfiguration,
} from "@keelson/core";
import {
  buildManifests,
  defineMutatingWebhook,
  defineOperator,
  defineValidatingWebhook,
  deny,
} from "@keelson/operator";
import { expect, onTestFinished, test } from "vitest";
import { enforceAsAks } from "../support/aks.ts";
import { useCluster } from "../support/cluster.ts";
import { runInProcess } from "../support/operator.ts";
import { installOperator, startProgram } from "../support/process.ts";
import { withWebhookPort } from "../support/webhook.ts";
import { Guard, operator } from "./operator-fixture.ts";

const cluster = useCluster();
const main = join(import.meta.dirname, "operator-fixture.ts");
const stamp = { name: "stamp.test.keelson.dev" };

async function stampIn(namespace: string, labels = {}) {
  const input = { metadata: { namespace, generateName: "m-", labels } };
  return (await cluster.admin.create(ConfigMap, input, { dryRun: true })).data?.stamp;
}

test("manifests wire a Service, register last, grant by name, and are accepted", async () => {
  const objects = buildManifests(operator, { namespace: "default", watchNamespaces: ["default"] });
  expect(objects.slice(-3)).toMatchObject([
    {
      spec: {
        template: { spec: { containers: [{ ports: [{}, {}, { name: "webhooks", containerPort: 9443 }] }] } },
      },
    },
    {
      kind: "Service",
      metadata: { name: "stamper-webhook" },
      spec: { ports: [{ port: 443, targetPort: "webhooks" }] },
    },
    {
      metadata: stamp,
      webhooks: [{ clientConfig: { service: { name: "stamper-webhook", namespace: "default", port: 443 } } }],
    },
  ]);
  const rules = objects.flatMap((object) => ("rules" in object ? [object.rules].flat() : []));
  expect(rules).toContainEqual(
    expect.objectContaining({ resources: ["secrets"], resourceNames: ["stamper-webhook-tls"] }),
  );
  expect(rules).toContainEqual(
    expect.objectContaining({ resources: ["mutatingwebhookconfigurations"], resourceNames: [stamp.name] }),
  );
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: objects });
  await cluster.kubectl(["apply", "--dry-run=server", "-f", "-"], { input });
});

test("settings can turn webhooks off, and bad ones are refused", () => {
  expect(JSON.stringify(buildManifests(operator, { config: { serve: false } }))).not.toMatch(
    /Mutating|"Service"|secrets/,
  );
  expect(() => buildManifests(operator, { config: { serve: 7 } })).toThrow(/Invalid --serve/);
  expect(() => buildManifests(operator, { webhookUrl: "http://hooks.example" })).toThrow(/https/);
});

test("an operator of webhooks alone admits in the watched namespaces only", async () => {
  const [watched, other] = [await cluster.namespace(), await cluster.namespace()];
  const webhook = defineMutatingWebhook({
    name: "alone.test.keelson.dev",
    for: ConfigMap,
    mutate(draft) {
      draft.data = { stamp: "alone" };
    },
  });
  const alone = defineOperator({ name: "alone", controllers: [], webhooks: [webhook] });
  const running = await runInProcess(cluster, alone, { watchNamespaces: [watched] });
  await expect.poll(() => stampIn(watched)).toBe("alone");
  expect(await stampIn(other)).toBeUndefined();
  await running.stop();

  const restarted = await runInProcess(cluster, alone, { watchNamespaces: [watched] });
  await expect.poll(() => stampIn(watched)).toBe("alone");
  expect(restarted.writes()).toEqual([]);
});

test.for([
  [{}, ["default"]],
  [{ namespaceSelector: "kubernetes.io/metadata.name notin (kube-system)" }, ["default"]],
  [{ namespaceSelector: "kubernetes.io/metadata.name in (default,kube-system)" }, ["default", "kube-system"]],
  [{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "kube-system" } } }, ["kube-system"]],
  [{ includeSystemNamespaces: true }, ["default", "kube-system", "kube-node-lease"]],
] as const)("with %j, a pod policy that is up or down stops pods in %j", async ([options, expected]) => {
  const name = "pods.test.keelson.dev";
  const webhook = defineValidatingWebhook({ ...options, name, for: Pod, validate: () => deny("No pods") });
  const policy = defineOperator({ name: "pod-policy", controllers: [], webhooks: [webhook] });
  const running = await runInProcess(cluster, policy);
  onTestFinished(async () => void (await cluster.admin.delete(ValidatingWebhookConfiguration, { name })));
  const spec = { hostNetwork: true, containers: [{ name: "proxy", image: "proxy" }] };
  const refusedWith = async (message: string) => {
    const refused: unknown[] = [];
    for (const namespace of ["default", "kube-system", "kube-node-lease"]) {
      await cluster.admin
        .create(Pod, { metadata: { name: "proxy", namespace }, spec }, { dryRun: true })
        .catch((error) => refused.push(error.serverMessage.includes(message) ? namespace : error));
    }
    return refused;
  };
  await expect.poll(() => refusedWith("No pods")).toEqual(expected);
  await running.stop();
  expect(await refusedWith("failed calling webhook")).toEqual(expected);
});

test("a controller's registration survives a CA rotation and AKS, with no fight", async () => {
  const namespace = await cluster.namespace();
  const running = await runInProcess(cluster, operator, { watchNamespaces: [namespace], config: {} });
  await cluster.admin.create(Guard, { metadata: { name: "main" }, spec: {} });
  const attempt = () => stampIn(namespace, { forbidden: "yes" }).catch((error) => error.serverMessage);
  await expect.poll(attempt).toMatch(/That label is forbidden/);

  expect(await enforceAsAks(cluster.admin, ValidatingWebhookConfiguration, "guard.test.keelson.dev")).toBe(
    false,
  );
  await cluster.admin.delete(Secret, { namespace: "stamper-system", name: "stamper-webhook-tls" });
  const authorities = async () => {
    const found = await cluster.admin.get(ValidatingWebhookConfiguration, { name: "guard.test.keelson.dev" });
    return atob(found?.webhooks?.[0]?.clientConfig.caBundle ?? "").match(/BEGIN/g)?.length;
  };
  await expect.poll(authorities).toBe(2);
  await running.settle();
  expect(await attempt()).toMatch(/That label is forbidden/);
  expect(running.logs.filter(({ level }) => level === "warn" || level === "error")).toEqual([]);
  await running.stop();
  await cluster.admin.delete(Guard, { name: "main" });
  await cluster.admin.delete(ValidatingWebhookConfiguration, { name: "guard.test.keelson.dev" });
});

test("sharded, a replica that does not lead admits, through a CA rotation and the leader's leaving", async () => {
  const namespace = await cluster.namespace();
  const guard = { name: "guard.test.keelson.dev" };
  const { url: webhookUrl, address } = await withWebhookPort();
  const timing = { leaseDuration: "60s", renewDeadline: "50s", retryPeriod: "200ms" };
  const leaderElection = { ...timing, namespace: "stamper-system", name: "sharded", sharded: true };
  const options = { watchNamespaces: [namespace], config: {}, webhookUrl, leaderElection };
  const leader = await runInProcess(cluster, operator, options);
  await expect.poll(() => leader.manager.serves("guard", "main")).toBe(true);
  const other = await runInProcess(cluster, operator, { ...options, webhookBindAddress: address });
  await cluster.admin.create(Guard, { metadata: { name: "main" }, spec: {} });
  const answers = () =>
    Promise.all(
      [{}, { forbidden: "yes" }].map((labels) =>
        stampIn(namespace, labels).catch((error) => error.serverMessage),
      ),
    );
  const admits = () =>
    expect.poll(answers).toEqual(["stamped", expect.stringContaining("That label is forbidden")]);
  const trusted = async () =>
    (await cluster.admin.get(ValidatingWebhookConfiguration, guard))?.webhooks?.[0]?.clientConfig.caBundle;
  await admits();

  const first = await trusted();
  await cluster.admin.delete(Secret, { namespace: "stamper-system", name: "stamper-webhook-tls" });
  await expect.poll(trusted).not.toBe(first);
  await admits();

  await leader.stop();
  await cluster.admin.delete(ValidatingWebhookConfiguration, guard);
  await expect.poll(trusted).toBeDefined();
  await admits();
  await other.stop();
  await cluster.admin.delete(Guard, { name: "main" });
  await cluster.admin.delete(ValidatingWebhookConfiguration, guard);
});

test("in a pod it spares its own namespace, and still serves just after SIGTERM", async () => {
  const namespace = await cluster.namespace();
  const port = await withWebhookPort();
  const installed = await installOperator(cluster, main, port.manifestFlags);
  const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1" };
  const program = startProgram(main, ["run", "--kubeconfig", installed.kubeconfig, ...port.runFlags], {
    env,
  });
  await program.ready();
  expect((await program.get("/readyz")).status).toBe(200);
  await expect.poll(() => stampIn(namespace)).toBe("stamped");
  expect(await stampIn(installed.namespace)).toBeUndefined();
  const registered = await cluster.admin.get(MutatingWebhookConfiguration, stamp);
  const ca = atob(registered?.webhooks?.[0]?.clientConfig.caBundle ?? "");
  expect(new X509Certificate(ca).ca).toBe(true);
  const agent = new Agent({ keepAlive: true, ca });
  onTestFinished(() => agent.destroy());
  const connection = async () => {
    const [reply] = (await once(get(port.url, { agent }), "response")) as [IncomingMessage];
    return reply.resume().headers.connection;
  };
  expect(await connection()).toBe("keep-alive");

  program.signal("SIGTERM");
  const holder = () =>
    cluster.kubectl([
      "get",
      "lease",
      "stamper",
      "-n",
      installed.namespace,
      "-o",
      "jsonpath={.spec.holderIdentity}",
    ]);
  await expect.poll(holder).toBe("");
  expect(await Promise.all([stampIn(namespace), connection()])).toEqual(["stamped", "close"]);
  expect(await program.exited).toEqual({ code: 0, signal: null });
});

test("dev serves webhooks with no flag", async () => {
  const program = startProgram(main, ["dev"]);
  const kubeconfig = (await program.waitForLine(/^export KUBECONFIG=/)).replace(/^[^=]*=/, "");
  await program.ready();
  const create = [
    "--kubeconfig",
    kubeconfig,
    "create",
    "configmap",
    "m",
    "--dry-run=server",
    "-o",
    "jsonpath={.data.stamp}",
  ];
  await expect.poll(() => cluster.kubectl(create)).toBe("stamped");
  expect(await program.stop()).toEqual({ code: 0, signal: null });
});
