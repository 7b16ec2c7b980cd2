import { execFile } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { stopControlPlane } from "@keelson/control-plane";
import { type Condition, type KubeObject, type Lease, Pod, type Secret, type Stored } from "@keelson/core";
import { freePort } from "@keelson/operator/internal";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import overrides from "../../apps/resource-override-operator/package.json" with { type: "json" };
import { type Postgres, startPostgres } from "../../scripts/demo/postgres.ts";
import { sql } from "../database/server-access.ts";
import { useCluster } from "../support/cluster.ts";
import { installOperator, type Program, repository, startProgram } from "../support/process.ts";
import { type App, APPS, MAINS } from "./apps.ts";
import { makeDataFolder, restore } from "./etcd.ts";
import {
  readRecording,
  recordedCommits,
  type RecordedObject,
  type Recording,
  relocate,
} from "./recording.ts";
import { metric, PATIENTLY, succeed } from "./succeed.ts";

/** The objects that must have been reconciled before anything is compared. */
const RECONCILED = /^(Greeting|ClusterResourceOverride|Patch|Database|DatabaseClaim|Cluster|Site)$/;
const ROLES = "SELECT rolname, rolcanlogin, rolpassword FROM pg_authid ORDER BY 1";

const idOf = ({ kind, metadata }: KubeObject) => `${kind} ${metadata?.namespace ?? ""}/${metadata?.name}`;

/** A release may add labels, annotations and fields of status, and report its own version. */
function expectKept(now: RecordedObject | undefined, { metadata, status, ...content }: RecordedObject) {
  const { metadata: kept, status: reported, ...rest }: Partial<RecordedObject> = now ?? {};
  const id = idOf({ ...content, metadata });
  // Before 1.34, the server shows a pod template's absent time as null.
  expect(JSON.parse(JSON.stringify(rest, (_, value) => value ?? undefined)), id).toEqual(content);
  // A new annotation raises a Deployment's generation, and restarts no pod.
  const { resourceVersion: _, generation: _raised, managedFields = [], ...lasting } = metadata;
  expect(kept, id).toMatchObject(lasting);
  const appliers = (entries: typeof managedFields = []) =>
    entries.filter(({ operation }) => operation === "Apply").map(({ manager }) => manager);
  expect(appliers(kept?.managedFields), id).toEqual(appliers(managedFields));
  const {
    conditions = [],
    patchStatuses: _timed,
    version: _release,
    ...fields
  } = (status ?? {}) as { conditions?: Condition[]; patchStatuses?: unknown; version?: string };
  expect(reported ?? {}, id).toMatchObject(fields);
  const states = conditions.map(({ type, status }) => expect.objectContaining({ type, status }));
  expect((reported as { conditions?: unknown } | undefined)?.conditions ?? [], id).toEqual(
    expect.arrayContaining(states),
  );
}

describe.for(recordedCommits())("what %s stored", (commit) => {
  const cluster = useCluster();
  const kubectl = (command: string) => cluster.kubectl(command.split(" "));
  const upgrades = {} as Record<App, Promise<{ recording: Recording; installed: Set<string> }>>;
  const programs: Program[] = [];
  let stateDir: string;
  let postgres: Postgres | undefined;
  let roles: unknown;

  /** They stay unbound for a while, so one could come up twice. */
  const ports = new Set<number>();
  async function unusedPort(): Promise<number> {
    const port = await freePort();
    return ports.size < ports.add(port).size ? port : unusedPort();
  }

  async function prepare(app: App): Promise<Recording> {
    const recorded = readRecording(commit, app);
    const local: Record<string, string> = {};
    for (const name of Object.keys(recorded.local)) local[name] = `${await unusedPort()}`;
    if (recorded.postgres) {
      postgres = await startPostgres();
      local.postgresPort = `${postgres.port}`;
      local.adminPassword = new URL(postgres.limitedUrl).password;
      const loading = promisify(execFile)(postgres.psql, ["-X", "-v", "ON_ERROR_STOP=1", postgres.url]);
      loading.child.stdin?.end(recorded.postgres.join("\n"));
      await loading;
      roles = await sql(postgres.url, ROLES);
    }
    const recording = { ...relocate(recorded, local), local };
    for (const [path, content] of Object.entries(recording.stateFolder?.files ?? {})) {
      mkdirSync(dirname(join(stateDir, path)), { recursive: true });
      writeFileSync(join(stateDir, path), content, "base64");
    }
    for (const [path, object] of Object.entries(recording.stateFolder?.etcd ?? {}))
      await makeDataFolder(cluster, join(stateDir, path), object);
    await restore(cluster, recording.objects);
    return recording;
  }

  /** As a user upgrades: today's manifests over the old ones, then a rolling update. */
  async function upgrade(app: App) {
    const recording = await prepare(app);
    const main = join(repository, MAINS[app]);
    const address = `127.0.0.1:${recording.local.webhookPort}`;
    const url = `--webhook-url=https://${address}`;
    const { kubeconfig, objects } = await installOperator(cluster, main, [url]);
    const own = recording.stateFolder ? [`--state-dir=${stateDir}`] : [];
    const args = ["run", `--kubeconfig=${kubeconfig}`, url, `--webhook-bind-address=${address}`, ...own];
    const lease = recording.objects.find(({ kind }) => kind === "Lease") as Stored<Lease>;
    const program = await succeed(cluster, lease, () => startProgram(main, args));
    programs.push(program);

    const wanted = recording.objects.filter(({ kind }) => RECONCILED.test(kind)).length;
    await vi.waitFor(async () => {
      const done = await metric(
        program,
        /^controller_runtime_reconcile_total\{.*result="(success|requeue_after)"/,
      );
      expect(done, program.stderr.join("\n")).toBeGreaterThanOrEqual(wanted);
      expect(await metric(program, /^(controller_runtime_active_workers|workqueue_depth)\{/)).toBe(0);
    }, PATIENTLY);
    return { recording, installed: new Set(objects.map(idOf)) };
  }

  beforeAll(async () => {
    stateDir = realpathSync(mkdtempSync(join(tmpdir(), "keelson-upgrade-")));
    for (const app of APPS) upgrades[app] = upgrade(app);
    // Each app's tests report its failure.
    await Promise.allSettled(Object.values(upgrades));
  }, 300_000);

  afterAll(async () => {
    await Promise.all(programs.map((program) => program.stop("SIGKILL")));
    for (const path of Object.keys(readRecording(commit, "cluster-operator").stateFolder?.etcd ?? {}))
      await stopControlPlane(join(stateDir, dirname(path)));
    rmSync(stateDir, { recursive: true, force: true, maxRetries: 3 });
    await postgres?.stop();
  });

  test.for(APPS)("%s takes over, and changes no object, child or certificate", async (app) => {
    const { recording, installed } = await upgrades[app];
    for (const object of recording.objects.filter(({ kind }) => kind !== "Lease")) {
      const now = await cluster.admin.get(await cluster.admin.discover(object), object.metadata);
      const bundles = (value: unknown) => JSON.stringify(value).match(/"caBundle":"[^"]*"/g);
      expect(bundles(now), idOf(object)).toEqual(bundles(object));
      // Its selector follows the release's exemptions. A test below shows that it still admits.
      const isRegistration = object.kind === "MutatingWebhookConfiguration";
      expect(now?.metadata.uid, idOf(object)).toBe(object.metadata.uid);
      if (!installed.has(idOf(object)) && !isRegistration)
        expectKept(now as RecordedObject | undefined, object);
    }
  });

  test("no second child, Secret or Lease was made", async () => {
    const upgraded = await Promise.all(Object.values(upgrades));
    const known = upgraded.flatMap(({ recording, installed }) => [
      ...recording.objects.map(idOf),
      ...installed,
    ]);
    const kinds =
      "configmaps,secrets,leases,deployments,statefulsets,jobs,databases,mutatingwebhookconfigurations";
    const { items } = JSON.parse(await kubectl(`get ${kinds} -A -o json`)) as { items: RecordedObject[] };
    const others = items.filter(({ metadata }) => !metadata.namespace?.startsWith("kube-"));
    expect(others.map(idOf).filter((id) => !known.includes(id))).toEqual([]);
  });

  test("hello-operator updates an old child, and keeps to an old pause", async () => {
    await upgrades["hello-operator"];
    for (const name of ["sailor", "world"])
      await kubectl(`patch greeting ${name} -n hello --type=merge -p {"spec":{"name":"Again"}}`);
    const message = (name: string) => kubectl(`get configmap ${name} -n hello -o jsonpath={.data.message}`);
    await expect.poll(() => message("world")).toBe("Hello, Again!");
    expect(await message("sailor")).toBe("Ahoy, Sailor!");
  });

  test("resource-override-operator admits pods with the old certificate, and reports its version", async () => {
    await upgrades["resource-override-operator"];
    const containers = [{ name: "app", image: "pause", resources: { limits: { memory: "100Mi" } } }];
    const pod = { metadata: { namespace: "overcommitted", name: "probe" }, spec: { containers } };
    const { spec } = await cluster.admin.create(Pod, pod, { dryRun: true });
    expect(spec?.containers[0]?.resources?.requests?.memory).toBe("50Mi");
    await expect.poll(() => kubectl("get cro cluster -o jsonpath={.status.version}")).toBe(overrides.version);
  });

  test("patch-operator enforces an old Patch, and removes its finalizer", async () => {
    await upgrades["patch-operator"];
    await kubectl('patch configmap ca -n shop -p {"data":{"ca":"second"}}');
    await expect.poll(() => kubectl("get configmap web -n shop -o jsonpath={.data.ca}")).toBe("second");
    await kubectl("delete patch share-ca -n shop --timeout=45s");
  });

  test("database-operator keeps passwords and data, and drops an old database when told to", async () => {
    const { recording } = await upgrades["database-operator"];
    expect(await sql(postgres!.url, ROLES)).toEqual(roles);
    for (const name of ["orders", "scratch"]) {
      const secret = recording.objects.find((object) => idOf(object) === `Secret claims/${name}`) as Secret;
      expect(await sql(atob(secret.data?.url ?? ""), "TABLE notes")).toEqual([{ note: `of ${name}` }]);
    }
    const token = "-o jsonpath={.metadata.annotations.database\\.keelson\\.dev/binding-token}";
    const record = await kubectl("get databaseclaim orders -n claims -o jsonpath={.spec.resourceRef.name}");
    await expect.poll(() => kubectl(`get databaseclaim orders -n claims ${token}`)).toMatch(/^\w{32}$/);
    expect(await kubectl(`get database ${record} ${token}`)).toBe(
      await kubectl(`get databaseclaim orders -n claims ${token}`),
    );
    await kubectl("delete databaseclaim scratch -n claims --timeout=45s");
    const tenants =
      "SELECT split_part(rolname, '_', 2) AS claim FROM pg_roles WHERE rolname ~ '^claims_' ORDER BY 1";
    await expect.poll(() => sql(postgres!.url, tenants)).toEqual([{ claim: "former" }, { claim: "orders" }]);
  });

  test("cluster-operator reopens an old folder, which the old kubeconfig reaches, and removes it", async () => {
    const { files = {}, etcd = {} } = (await upgrades["cluster-operator"]).recording.stateFolder ?? {};
    const folder = join(stateDir, dirname(Object.keys(etcd)[0] ?? ""));
    for (const path of Object.keys(files).filter((file) => /\/(pki\/|ports$|kubeconfig$)/.test(file)))
      expect(readFileSync(join(stateDir, path), "base64"), path).toBe(files[path]);
    const inner = `--kubeconfig=${join(folder, "kubeconfig")} -n default`;
    expect(await kubectl(`${inner} get configmap kept -o jsonpath={.data.note}`)).toBe("inside");
    await kubectl("delete cluster dev -n clusters --timeout=45s");
    expect(existsSync(folder)).toBe(false);
  });

  test("site-operator keeps its key, drops a field that it once applied, and cleans up", async () => {
    const { recording } = await upgrades["site-operator"];
    const { status } = recording.objects.find(({ kind }) => kind === "Site")!;
    const args = () => kubectl("get deployment blog -n sites -o jsonpath={..args}");
    expect(await args()).toBe('["--debug"]');
    await kubectl('patch site blog -n sites --type=merge -p {"spec":{"debug":false}}');
    await expect.poll(args).toBe("");
    const old = "sites.v1.upgrade.keelson.dev/blog -n sites";
    await kubectl(`wait ${old} --timeout=45s --for=jsonpath={.status.observedGeneration}=2`);
    expect(JSON.parse(await kubectl(`get ${old} -o json`))).toMatchObject({
      spec: { legacy: "kept" },
      status: { key: (status as { key: string }).key },
    });
    await kubectl(`delete ${old} --timeout=45s`);
    expect(await kubectl("get configmaps -n directory -o name")).toBe("");
  });
});
