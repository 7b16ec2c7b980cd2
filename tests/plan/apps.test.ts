import { mkdtempSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  ConfigMap,
  type Kind,
  MutatingWebhookConfiguration,
  Role,
  RoleBinding,
  Secret,
  ServiceAccount,
  SubjectAccessReview,
} from "@keelson/core";
import { buildCrds } from "@keelson/operator";
import type { TestedOperator } from "@keelson/testing";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Cluster } from "../../apps/cluster-operator/src/cluster.ts";
import { operator as clusters } from "../../apps/cluster-operator/src/operator.ts";
import { operator as databases } from "../../apps/database-operator/src/operator.ts";
import { Database, DatabaseClaim, DatabaseClass } from "../../apps/database-operator/src/resources.ts";
import { operator as patches } from "../../apps/patch-operator/src/operator.ts";
import { Patch } from "../../apps/patch-operator/src/resource.ts";
import { operator as overrides } from "../../apps/resource-override-operator/src/operator.ts";
import { OVERRIDE_DOMAIN } from "../../apps/resource-override-operator/src/opt-in.ts";
import { ClusterResourceOverride } from "../../apps/resource-override-operator/src/resource.ts";
import type { Plan } from "../../packages/operator/src/plan/plan.ts";
import { startPostgres } from "../../scripts/demo/postgres.ts";
import { sql } from "../database/server-access.ts";
import { useMachine } from "../explored/apps/cluster.ts";
import { useCluster } from "../support/cluster.ts";
import { loadHello } from "../support/hello.ts";
import { runInProcess } from "../support/operator.ts";
import { withWebhookPort } from "../support/webhook.ts";
import { expectTruePlan, outline, planOf } from "./differential.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-plan-"));
const [policy, auditLog] = [join(folder, "policy.json"), join(folder, "audit.log")];
beforeAll(() =>
  writeFile(
    policy,
    JSON.stringify({
      apiVersion: "audit.k8s.io/v1",
      kind: "Policy",
      rules: [{ level: "Metadata", verbs: ["create", "update", "patch", "delete", "deletecollection"] }],
    }),
  ),
);
afterAll(() => rm(folder, { recursive: true }));
const cluster = useCluster({
  apiServerArgs: [`--audit-policy-file=${policy}`, `--audit-log-path=${auditLog}`],
});

/** The addresses of all writes that plans have sent. */
async function planWrites() {
  const lines = (await readFile(auditLog, "utf8")).split("\n").slice(0, -1);
  return lines
    .map((line) => JSON.parse(line) as { userAgent?: string; requestURI: string })
    .flatMap(({ userAgent, requestURI }) => (userAgent?.includes("/plan") ? requestURI : []));
}

async function app(operator: TestedOperator, kinds: Kind[], config: Record<string, unknown> = {}) {
  const namespace = await cluster.namespace();
  const { url: webhookUrl, address: webhookBindAddress } = await withWebhookPort();
  await cluster.install(buildCrds(operator, { webhookUrl }));
  async function converge(isDone: () => Promise<unknown> = async () => true) {
    const running = await runInProcess(cluster, operator, { config, webhookUrl, webhookBindAddress });
    await vi.waitUntil(isDone, 90_000);
    await running.settle({ ignoreRetries: true });
    await running.stop();
  }
  async function plan() {
    const planned = await planOf(cluster, operator, { config, webhookUrl });
    expect((await planWrites()).filter((address) => !address.includes("dryRun=All"))).toEqual([]);
    return planned;
  }
  const truePlan = (isDone?: () => Promise<unknown>) =>
    expectTruePlan(cluster, { kinds, namespace, plan, run: () => converge(isDone) });
  return { namespace, at: (name: string) => ({ namespace, name }), converge, plan, truePlan };
}

const stopsOf = ({ unknown }: Plan) => unknown.map(({ kind, message }) => `${kind}: ${message}`);

/** For a plan that stops early, so the object holds more. A binding token is random, and differs. */
function expectCameTrue(change: Plan["changes"][number] | undefined, object: unknown) {
  const fields = change?.fields.filter((field) => !JSON.stringify(field).includes("binding-token")) ?? [];
  expect(fields).not.toEqual([]);
  for (const { path, after } of fields) expect(object).toHaveProperty(path, after);
}

const merge = (body: object) => ({ type: "merge", body }) as const;

test("hello-operator: a new child, no changes, and an edited source", async () => {
  const { operator, Greeting } = await loadHello();
  const { at, truePlan } = await app(operator, [Greeting, ConfigMap]);
  await cluster.admin.create(Greeting, {
    metadata: at("world"),
    spec: { name: "World", salutationFrom: "words" },
  });
  expect(outline(await truePlan())).toEqual(["create ConfigMap world"]);
  expect(await truePlan()).toMatchObject({ objects: 1, changes: [], unknown: [], crds: [], permissions: [] });
  await cluster.admin.create(ConfigMap, { metadata: at("words"), data: { salutation: "Ahoy" } });
  expect((await truePlan()).changes).toMatchObject([
    { fields: [{ path: "data.message", before: "Hello, World!", after: "Ahoy, World!" }] },
  ]);
});

test("resource-override-operator: its registration, with the authority that is in use", async () => {
  const { converge, truePlan } = await app(overrides, [
    ClusterResourceOverride,
    MutatingWebhookConfiguration,
  ]);
  const registration = { name: OVERRIDE_DOMAIN };
  onTestFinished(async () => void (await cluster.admin.delete(MutatingWebhookConfiguration, registration)));
  await converge();
  const spec = { podResourceOverride: { spec: { memoryRequestToLimitPercent: 50 } } };
  await cluster.admin.create(ClusterResourceOverride, { metadata: { name: "cluster" }, spec });
  expect(outline(await truePlan())).toEqual([`create MutatingWebhookConfiguration ${OVERRIDE_DOMAIN}`]);
  expect(await truePlan()).toMatchObject({ objects: 1, changes: [], unknown: [], crds: [], permissions: [] });

  const body = [{ op: "remove" as const, path: "/webhooks/0/clientConfig/caBundle" }];
  await cluster.admin.patch(MutatingWebhookConfiguration, registration, { type: "json", body });
  expect((await truePlan()).changes).toMatchObject([
    { fields: [{ path: expect.stringMatching(/caBundle$/) }] },
  ]);
});

test("patch-operator: its targets, as each Patch's account, without what came from a Secret", async () => {
  const { admin } = cluster;
  const { namespace, at, plan, truePlan } = await app(patches, [ConfigMap, Secret], {
    enableWebhooks: "false",
  });
  const metadata = at("patcher");
  await admin.create(ServiceAccount, { metadata });
  const verbs = ["get", "list", "watch"];
  const rules = [
    { apiGroups: [""], resources: ["configmaps", "secrets"], verbs },
    { apiGroups: [""], resources: ["configmaps"], resourceNames: ["web", "api"], verbs: ["patch"] },
  ];
  await admin.create(Role, { metadata, rules });
  await admin.create(RoleBinding, {
    metadata,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: metadata.name },
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  });
  const user = `system:serviceaccount:${namespace}:patcher`;
  const review = {
    metadata: {},
    spec: { user, resourceAttributes: { namespace, resource: "secrets", verb: "get" } },
  };
  await vi.waitUntil(async () => (await admin.create(SubjectAccessReview, review)).status?.allowed, 30_000);
  for (const name of ["ca", "web", "api", "closed"])
    await admin.create(ConfigMap, { metadata: at(name), data: { own: name } });
  await admin.create(Secret, { metadata: at("login"), stringData: { password: "swordfish" } });
  const ref = (kind: string, name: string) => ({ apiVersion: "v1", kind, ...at(name) });
  const addPatch = (target: string, source: ReturnType<typeof ref>, patchTemplate: string) =>
    admin.create(Patch, {
      metadata: at(target),
      spec: {
        serviceAccountRef: { name: "patcher" },
        patches: {
          copy: { targetObjectRef: ref("ConfigMap", target), sourceObjectRefs: [source], patchTemplate },
        },
      },
    });
  const isCopied = async () =>
    (await admin.list(ConfigMap, { namespace })).items.filter(({ data }) => data?.copy).length === 2;
  await addPatch("web", ref("ConfigMap", "ca"), 'data: {copy: "{{ (index . 1).data.own }}"}');
  await addPatch(
    "api",
    ref("Secret", "login"),
    'data: {copy: "{{ (index . 1).data.password | b64dec | upper }}"}',
  );

  expect(await truePlan(isCopied)).toMatchObject({
    unknown: [],
    changes: [
      { name: "api", fields: [{ path: "data.copy", after: "[redacted]" }] },
      { name: "web", fields: [{ path: "data.copy", after: "ca" }] },
    ],
  });
  expect(await planWrites()).toContainEqual(expect.stringContaining("/configmaps/web?"));
  expect(await plan()).toMatchObject({ changes: [], unknown: [] });

  await admin.patch(Secret, at("login"), merge({ stringData: { password: "marlin" } }));
  await addPatch("closed", ref("ConfigMap", "ca"), "data: {copy: never}");
  const next = await plan();
  expect(outline(next)).toEqual(["update ConfigMap api"]);
  // The caller may patch it, but the account may not.
  expect(next.unknown).toMatchObject([{ message: expect.stringMatching(/patch configmaps "closed".*403/) }]);
  expect(JSON.stringify(next)).not.toMatch(/swordfish|marlin/i);
});

test("database-operator: up to its first effect, and PostgreSQL hears nothing", async () => {
  const { admin } = cluster;
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  await sql(postgres.url, "ALTER SYSTEM SET log_connections = on");
  await sql(postgres.url, "SELECT pg_reload_conf()");
  await expect.poll(() => sql(postgres.url, "SHOW log_connections")).toEqual([{ log_connections: "on" }]);
  const { at, converge, plan } = await app(databases, []);
  await admin.create(Secret, { metadata: at("server"), stringData: { url: postgres.limitedUrl } });
  await admin.create(DatabaseClass, {
    metadata: { name: "standard" },
    spec: { serverSecretRef: at("server") },
  });
  await admin.create(DatabaseClaim, { metadata: at("orders"), spec: { classRef: { name: "standard" } } });
  async function quietPlan() {
    // The log arrives late, so a statement of our own marks each end.
    const mark = async () => {
      const marker = `SELECT ${postgres.log.length} AS marker`;
      await sql(postgres.url, marker);
      await vi.waitUntil(() => postgres.log.some((line) => line.endsWith(marker)), 30_000);
      return postgres.log.findIndex((line) => line.endsWith(marker));
    };
    const from = await mark();
    const planned = await plan();
    const heard = postgres.log
      .slice(from + 1, await mark())
      .filter((line) => /connection received|statement|execute/.test(line));
    // The one connection is the second marker's.
    expect(heard).toEqual([expect.stringContaining("connection received")]);
    expect(JSON.stringify(planned)).not.toContain(new URL(postgres.limitedUrl).password);
    return planned;
  }

  const first = await quietPlan();
  expect(stopsOf(first)).toEqual([
    'Database: It stops at the effect "revoke"',
    "DatabaseClaim: It then waits (Creating)",
  ]);
  await converge(() => admin.get(Secret, at("orders")));
  const [database] = (await admin.list(Database)).items;
  const name = database?.metadata.name;
  expect(outline(first)).toEqual([`create Database ${name}`, "update DatabaseClaim orders"]);
  expectCameTrue(first.changes[0], database);
  expectCameTrue(first.changes[1], await admin.get(DatabaseClaim, at("orders")));

  const second = await quietPlan();
  expect(second.changes).toEqual([]);
  expect(stopsOf(second)).toEqual([
    'Database: It stops at the effect "provision"',
    'DatabaseClaim: It stops at the effect "password"',
  ]);
});

test("cluster-operator: up to its first effect, with no process and no folder", async () => {
  const { config, outside } = await useMachine();
  const { at, converge, plan } = await app(clusters, [], config);
  const stops = ['Cluster: It stops at the effect "ensure"'];
  await cluster.admin.create(Cluster, { metadata: at("dev"), spec: {} });
  const first = await plan();
  expect([outline(first), stopsOf(first)]).toEqual([["update Cluster dev"], stops]);
  expect(await outside.snapshot()).toEqual({ folders: [], programs: [] });

  await converge(() => cluster.admin.get(Secret, at("dev-kubeconfig")));
  expectCameTrue(first.changes[0], await cluster.admin.get(Cluster, at("dev")));
  const second = await plan();
  expect([outline(second), stopsOf(second)]).toEqual([[], stops]);

  // A real run would now stop the control plane, and remove its folder.
  await cluster.admin.delete(Cluster, at("dev"));
  const running = await outside.snapshot();
  expect(running).toMatchObject({ folders: [expect.any(String)] });
  const third = await plan();
  expect([outline(third), stopsOf(third)]).toEqual([[], [expect.stringMatching(/^Cluster: It stops at /)]]);
  expect(await outside.snapshot()).toEqual(running);
});
