import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { appendFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { get } from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stopControlPlane } from "@keelson/control-plane";
import { Deployment, getCondition, PersistentVolumeClaim, Secret } from "@keelson/core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cluster } from "../../apps/cluster-operator/src/cluster.ts";
import { listen, run } from "../control-plane/observe.ts";
import { useCluster } from "../support/cluster.ts";
import {
  appPath,
  installOperator,
  type InstalledOperator,
  type Program,
  repository,
  runProgram,
  startProgram,
} from "../support/process.ts";

// Control planes are costly, so these tests run in order and share two: "dev", then "ci".
const management = useCluster();
const main = appPath("cluster-operator");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "keelson-clusters-")));
const stateDir = join(scratch, "keelson/clusters");
const ref = (name: string) => ({ namespace: "default", name });
let installed: InstalledOperator;
let operator: Program | undefined;
let devKubeconfig: string;

beforeAll(async () => {
  installed = await installOperator(management, main);
});

afterAll(async () => {
  await operator?.stop("SIGKILL");
  for (const name of folders()) await stopControlPlane(join(stateDir, name));
  // The record of processes is under test, so the clean-up does not rely on it alone.
  for (const { pid } of await programs()) process.kill(pid, "SIGKILL");
  await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
});

async function startOperator(...flags: string[]) {
  operator = startProgram(
    main,
    ["run", "--leader-elect=false", "--max-clusters=1", "--check-seconds=1", ...flags],
    {
      env: { KUBECONFIG: installed.kubeconfig, XDG_STATE_HOME: scratch, ETCD_NAME: "leaked" },
    },
  );
  await operator.ready();
  return operator;
}

const folders = () => (existsSync(stateDir) ? readdirSync(stateDir) : []);
const read = (name: string) => management.admin.get(Cluster, ref(name));
const folderOf = async (name: string) =>
  join(stateDir, (await read(name))!.metadata.annotations!["cluster.keelson.dev/state-folder"]!);
const ready = async (name: string) =>
  (await read(name))?.status?.conditions?.find(({ type }) => type === "Ready");
const endpoint = async (name: string) => (await read(name))?.status?.apiEndpoints?.[0];
const applyExample = (name: string) =>
  management.kubectl(["apply", "-f", join(repository, `apps/cluster-operator/examples/${name}.yaml`)]);
const patch = (name: string, body: object) =>
  management.admin.patch(Cluster, ref(name), { type: "merge", body });

async function programs() {
  const { stdout } = await run("ps", ["-A", "-ww", "-o", "pid=,args="]);
  return stdout
    .split("\n")
    .filter((line) => line.includes(`=${stateDir}/`))
    .map((line) => ({
      pid: Number.parseInt(line),
      name: /\/bin\/(etcd|kube-[a-z-]+) /.exec(line)?.[1],
      line,
    }))
    .filter(({ name }) => name !== undefined)
    .toSorted((a, b) => a.name!.localeCompare(b.name!));
}
const pids = async () => (await programs()).map(({ pid }) => pid);

async function kubeconfigOf(name: string) {
  const secret = await management.admin.get(Secret, ref(`${name}-kubeconfig`));
  const path = join(scratch, randomUUID());
  await writeFile(path, Buffer.from(secret?.data?.value ?? "", "base64"));
  return path;
}

async function kubectl(kubeconfig: string, args: string) {
  const flags = ["--kubeconfig", kubeconfig, "--cache-dir", join(scratch, "cache"), "--request-timeout=10s"];
  return (
    await run(management.plane.binaries.kubectl, [...flags, ...args.split(" ")], { env: { HOME: scratch } })
  ).stdout;
}
const storedValue = (kubeconfig: string) => kubectl(kubeconfig, "get configmap kept -o jsonpath={.data.a}");

/** Kills a program of "dev", and gives the reasons for which it was not Ready until it was again. */
async function outageAfterKilling(pid: number) {
  const { resourceVersion } = await management.admin.list(Cluster);
  process.kill(pid, "SIGKILL");
  const reasons: string[] = [];
  const signal = AbortSignal.timeout(60_000);
  for await (const event of management.admin.watch(Cluster, { resourceVersion, signal })) {
    if (event.type === "BOOKMARK" || event.object.metadata.name !== "dev") continue;
    const condition = getCondition(event.object, "Ready");
    if (condition?.status === "False") reasons.push(condition.reason);
    else if (reasons.length > 0) break;
  }
  return reasons;
}

test("the manifests have one replica and a volume for the state", async () => {
  const { namespace } = installed;
  const [deployment] = (await management.admin.list(Deployment, { namespace })).items;
  const [claim] = (await management.admin.list(PersistentVolumeClaim, { namespace })).items;
  expect(deployment?.spec).toMatchObject({ replicas: 1, strategy: { type: "Recreate" } });
  const pod = deployment?.spec?.template.spec;
  expect(pod?.volumes).toContainEqual({
    name: "state",
    persistentVolumeClaim: { claimName: claim?.metadata.name },
  });
  expect(pod?.containers[0]?.volumeMounts).toContainEqual({ name: "state", mountPath: "/var/lib/keelson" });
  expect(pod?.containers[0]?.env).toContainEqual({ name: "STATE_DIR", value: "/var/lib/keelson" });
});

test("bad specs and settings are refused", async () => {
  const create = (spec: object) =>
    management.admin.create(Cluster, { metadata: ref("bad"), spec }, { dryRun: true });
  for (const serviceCidr of ["10.0.0.0", "10.0.0.1/24", "10.0.0.0/8", "10.0.0.0/30", "fd00::/16", "--flag"]) {
    await expect(create({ serviceCidr })).rejects.toThrow("spec.serviceCidr");
  }
  for (const ttl of ["", "1d", "-5s", "30"]) await expect(create({ ttl })).rejects.toThrow("spec.ttl");
  const { code, stderr } = await runProgram(main, ["manifests", "--advertise-address=0.0.0.0"]);
  expect(code).not.toBe(0);
  expect(stderr.join("\n")).toContain("advertise-address");
});

test("an empty spec becomes a private cluster that kubectl reaches through the Secret", async ({
  annotate,
}) => {
  await startOperator();
  const long = "x".repeat(64);
  await management.admin.create(Cluster, { metadata: ref(long), spec: {} });
  await expect.poll(() => ready(long)).toMatchObject({ status: "False", reason: "InvalidConfiguration" });
  const began = performance.now();
  await applyExample("dev");
  await expect.poll(() => ready("dev"), { interval: 100 }).toMatchObject({ status: "True" });
  devKubeconfig = await kubeconfigOf("dev");
  await kubectl(devKubeconfig, "create configmap kept --from-literal=a=1");
  await annotate(`kubectl worked after ${Math.round(performance.now() - began)} ms`);

  const { uid } = (await read("dev"))!.metadata;
  expect(folders()).toEqual([uid]);
  expect(await endpoint("dev")).toMatchObject({ host: "127.0.0.1" });
  expect(await management.admin.get(Secret, ref("dev-kubeconfig"))).toMatchObject({
    type: "cluster.x-k8s.io/secret",
    metadata: { labels: { "cluster.x-k8s.io/cluster-name": "dev" }, ownerReferences: [{ uid }] },
  });
  await expect(patch("dev", { spec: { serviceCidr: "10.1.0.0/16" } })).rejects.toThrow("spec.serviceCidr");

  const running = await programs();
  expect(running.map(({ name }) => name)).toEqual(["etcd", "kube-apiserver", "kube-controller-manager"]);
  for (const { pid } of running) {
    const environment = await readFile(`/proc/${pid}/environ`, "utf8");
    expect(environment).toContain("GOGC=");
    expect(environment).not.toMatch(/KUBECONFIG|KUBERNETES_|ETCD_NAME|HOME=/);
  }

  const pki = (file: string) => readFile(join(stateDir, uid, "pki", file));
  const etcd = /--listen-client-urls=(\S+)/.exec(running[0]!.line)![1];
  const askEtcd = async (user: string) => {
    const tls = {
      ca: await pki("etcd-ca.crt"),
      cert: await pki(`${user}.crt`),
      key: await pki(`${user}.key`),
    };
    const [response] = await once(get(`${etcd}/version`, { ...tls, agent: false }), "response");
    return response.resume().statusCode;
  };
  expect(await askEtcd("etcd-client")).toBe(200);
  await expect(askEtcd("admin")).rejects.toThrow(/alert|ECONNRESET|EPIPE|hang up/);
});

test("a new operator finds the cluster again, keeps to the limit, and restarts only what dies", async () => {
  const before = await pids();
  await applyExample("ci");
  await startOperator();
  await expect.poll(() => ready("ci")).toMatchObject({ status: "False", reason: "LimitReached" });
  // Its return shows that a whole reconcile has run.
  await management.admin.delete(Secret, ref("dev-kubeconfig"));
  await expect.poll(() => management.admin.get(Secret, ref("dev-kubeconfig"))).toBeDefined();
  expect(await pids()).toEqual(before);

  // A check that is under way fails with its own reason.
  expect(await outageAfterKilling(before[0]!)).not.toEqual([]);
  expect(await pids()).toEqual([expect.toSatisfy((pid) => pid !== before[0]), before[1], before[2]]);
  expect(await storedValue(devKubeconfig)).toBe("1");
  expect(await outageAfterKilling(before[2]!)).toEqual(["NotServing"]);
  expect(await pids()).toHaveLength(3);
});

test("a Cluster is not Ready while its API server hangs", async () => {
  const before = await pids();
  await startOperator();
  process.kill(before[1]!, "SIGSTOP");
  try {
    await expect.poll(() => ready("dev")).toMatchObject({ status: "False", reason: "NotServing" });
  } finally {
    process.kill(before[1]!, "SIGCONT");
  }
  await expect.poll(() => ready("dev")).toMatchObject({ status: "True" });
  expect(await pids()).toEqual(before);
});

test("a restored or moved Cluster keeps its control plane, and a namesake from elsewhere does not get it", async () => {
  const [before, folder] = await Promise.all([pids(), folderOf("dev")]);
  const { annotations } = (await read("dev"))!.metadata;
  const ownerFile = join(folder, "owner.json");
  const { managedFrom } = JSON.parse(await readFile(ownerFile, "utf8"));
  async function restore(from: string, metadata: object) {
    await operator?.stop("SIGKILL");
    // In the form that the first release wrote.
    await writeFile(ownerFile, JSON.stringify({ ...ref("dev"), managedFrom: from }));
    await patch("dev", { metadata: { finalizers: null } });
    await management.admin.delete(Cluster, ref("dev"));
    await management.admin.delete(Secret, ref("dev-kubeconfig"));
    await management.admin.create(Cluster, { metadata: { ...ref("dev"), ...metadata }, spec: {} });
    await startOperator();
  }
  async function expectSameControlPlane() {
    await expect.poll(() => ready("dev")).toMatchObject({ status: "True" });
    expect(await storedValue(await kubeconfigOf("dev"))).toBe("1");
    expect([await pids(), folders().map((name) => join(stateDir, name))]).toEqual([before, [folder]]);
  }

  await restore(managedFrom, {});
  await expectSameControlPlane();

  await restore("elsewhere", {});
  await expect.poll(() => ready("dev")).toMatchObject({ reason: "LimitReached" });
  await patch("dev", { metadata: { annotations } });
  await expectSameControlPlane();
  expect(JSON.parse(await readFile(ownerFile, "utf8"))).toMatchObject({ managedFrom });
});

test("a taken port and a new address reach the endpoint and the Secret, and a recycled pid is spared", async () => {
  const [folder, old, [, apiServer]] = await Promise.all([folderOf("dev"), endpoint("dev"), pids()]);
  process.kill(apiServer!, "SIGKILL");
  await expect.poll(() => existsSync(`/proc/${apiServer}/fd/0`)).toBe(false);
  const squatter = createServer((socket) => socket.destroy());
  onTestFinished(() => void squatter.close());
  await once(squatter.listen(old!.port, "127.0.0.2"), "listening");
  // It even names the folder, as a user's kubectl might.
  const bystander = spawn(process.execPath, [
    "-e",
    "process.stdin.resume()",
    "--",
    `--kubeconfig=${folder}/kubeconfig`,
  ]);
  onTestFinished(() => void bystander.kill());
  await appendFile(join(folder, "pids"), ` ${bystander.pid}`);

  await startOperator("--advertise-address=127.0.0.2");
  await expect.poll(() => endpoint("dev"), { interval: 100 }).toMatchObject({ host: "127.0.0.2" });
  const { port } = (await endpoint("dev"))!;
  expect(port).not.toBe(old!.port);
  expect(await storedValue(await kubeconfigOf("dev"))).toBe("1");
  const running = await programs();
  expect(running).toHaveLength(3);
  expect(running[0]?.line).not.toContain("127.0.0.2");
  expect(running[2]?.line).toContain(`--cluster-name=https://127.0.0.2:${port}`);
  // It is free on the default address: the API server listens on the advertised one alone.
  await listen(createServer(), port);

  // The operator dies in the middle of the deletion, with the programs ended and the folder still there.
  await operator?.stop("SIGKILL");
  await management.admin.delete(Cluster, ref("dev"));
  await appendFile(join(folder, "pids"), ` ${bystander.pid}`);
  await stopControlPlane(folder);
  await rm(join(folder, "pki"), { recursive: true });
  expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
});

test("a deletion is finished, the waiting Cluster starts, and SIGKILL in its start doubles nothing", async () => {
  const first = await startOperator();
  await expect.poll(() => read("dev")).toBeUndefined();
  await expect.poll(async () => (await programs()).length, { interval: 100 }).toBeGreaterThan(1);
  await first.stop("SIGKILL");
  expect(await ready("ci")).toMatchObject({ status: "False" });

  await startOperator();
  await expect.poll(() => ready("ci"), { interval: 100 }).toMatchObject({ status: "True" });
  expect(folders()).toEqual([(await read("ci"))?.metadata.uid]);
  expect(await programs()).toHaveLength(3);
  const kubeconfig = await kubeconfigOf("ci");
  expect(await kubectl(kubeconfig, "get service kubernetes -o jsonpath={.spec.clusterIP}")).toBe(
    "10.200.0.1",
  );
  const server = `--server=https://127.0.0.1:${(await endpoint("ci"))?.port}`;
  await expect(kubectl(devKubeconfig, `${server} --insecure-skip-tls-verify get --raw /api`)).rejects.toThrow(
    /logged in/,
  );

  await patch("ci", { spec: { ttl: "1s" } });
  await expect.poll(() => read("ci")).toBeUndefined();
  expect(await programs()).toEqual([]);
  expect(folders()).toEqual([]);
});

test("Clusters that arrive together keep to the limit, and an orphan is stopped, kept for a restore, and removed after a day", async () => {
  const names = ["a", "b", "c"];
  for (const name of names) await management.admin.create(Cluster, { metadata: ref(name), spec: {} });
  const first = await startOperator();
  const reasons = () => Promise.all(names.map(async (name) => (await ready(name))?.reason));
  await expect
    .poll(async () => (await reasons()).filter((reason) => reason === "LimitReached"))
    .toHaveLength(2);
  await first.waitForLine(/Starting kube-controller-manager/);
  await expect
    .poll(() => Promise.all(names.map(ready)))
    .toContainEqual(expect.objectContaining({ status: "True" }));
  await first.stop("SIGKILL");
  expect(folders()).toHaveLength(1);
  const { items } = await management.admin.list(Cluster);
  const served = items.find(({ metadata }) => metadata.uid === folders()[0])!.metadata;
  const kubeconfig = await kubeconfigOf(served.name);
  await kubectl(kubeconfig, "create configmap kept --from-literal=a=1");

  for (const name of names) {
    await patch(name, { metadata: { finalizers: null } });
    await management.admin.delete(Cluster, ref(name));
  }
  const [foreign, unrelated, expired] = [randomUUID(), randomUUID(), randomUUID()];
  for (const name of [foreign, unrelated, expired, `${randomUUID()}.partial`])
    await mkdir(join(stateDir, name));
  const owner = JSON.parse(await readFile(join(stateDir, served.uid, "owner.json"), "utf8"));
  const orphanedAt = new Date(Date.now() - 25 * 3_600_000).toISOString();
  await writeFile(join(stateDir, expired, "owner.json"), JSON.stringify({ ...owner, orphanedAt }));
  await writeFile(
    join(stateDir, foreign, "owner.json"),
    JSON.stringify({ ...ref("a"), managedFrom: "elsewhere" }),
  );
  expect(await programs()).toHaveLength(3);

  const second = await startOperator();
  await second.waitForLine(/Stopped an orphaned cluster/);
  // A second leftover goes only in a later sweep, by when the first has seen every folder.
  await mkdir(join(stateDir, `${randomUUID()}.partial`));
  await expect.poll(() => folders().toSorted()).toEqual([foreign, unrelated, served.uid].toSorted());
  expect(await programs()).toEqual([]);

  // The foreign folder takes the only place.
  await rm(join(stateDir, foreign), { recursive: true });
  const { name, annotations } = served;
  await management.admin.delete(Secret, ref(`${name}-kubeconfig`));
  await management.admin.create(Cluster, { metadata: { ...ref(name), annotations }, spec: {} });
  await expect.poll(() => ready(name), { interval: 100 }).toMatchObject({ status: "True" });
  expect(await storedValue(await kubeconfigOf(name))).toBe("1");
  expect(await second.stop()).toEqual({ code: 0, signal: null });
});
