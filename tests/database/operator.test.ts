import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Event, getCondition, type Kind, type ObjectRef, Secret } from "@keelson/core";
import { expect, onTestFinished, test } from "vitest";
import { postgresServers, tenantName } from "../../apps/database-operator/src/postgres/index.ts";
import { Database, DatabaseClaim, DatabaseClass } from "../../apps/database-operator/src/resources.ts";
import { startPostgres } from "../../scripts/demo/postgres.ts";
import { before } from "../support/operator.ts";
import { canLogIn, countOnServer, query, useDatabases } from "./operator-fixture.ts";

const APP = join(import.meta.dirname, "../../apps/database-operator");
const KEPT = [{ note: "kept" }];
const { cluster, postgres, start, expectReason, credentials, newClass, newClaim, boundClaim } =
  useDatabases();

const edit = (kind: Kind, ref: ObjectRef, body: object) =>
  cluster.admin.patch(kind, ref, { type: "merge", body });
const expectGone = (kind: Kind, ref: ObjectRef) =>
  expect.poll(() => cluster.admin.get(kind, ref)).toBeUndefined();
const expectPhase = (record: ObjectRef, phase: string) =>
  expect.poll(async () => (await cluster.admin.get(Database, record))?.status?.bindingPhase).toBe(phase);
const expectRecordReason = (record: ObjectRef, reason: string) =>
  expect
    .poll(async () => getCondition(await cluster.admin.get(Database, record), "Ready")?.reason)
    .toBe(reason);
const notesAt = (url: string) => query(url, "SELECT note FROM notes");
const onServer = (name: string) => countOnServer(postgres().url, name);
const pointAt = ({ name }: ObjectRef, url: string) =>
  edit(Secret, { namespace: "default", name }, { stringData: { url } });

function notesAsSuperuser(database: string) {
  const url = new URL(postgres().url);
  url.pathname = database;
  return notesAt(url.href);
}

/** Runs the README's shell block that holds this text. */
async function runDocumented(text: string, variables: Record<string, string>) {
  const readme = await readFile(join(APP, "README.md"), "utf8");
  const script = [...readme.matchAll(/```sh\n(.*?)```/gs)].find(([block]) => block.includes(text))![1]!;
  const { binaries, directory, kubeconfigPath } = cluster.plane;
  const PATH = `${dirname(binaries.kubectl)}:/usr/bin:/bin`;
  await promisify(execFile)("sh", ["-euc", script], {
    env: { ...variables, PATH, HOME: directory, KUBECONFIG: kubeconfigPath },
  });
}

/** Fails the first patch of this kind whose body holds this text. */
function failPatch(kind: Kind, text: string) {
  const fault = {
    hasFired: false,
    wrapClient: before(
      "patch",
      (patched: Kind, _: ObjectRef, patch: object) =>
        patched.kind === kind.kind && JSON.stringify(patch).includes(text),
      () => {
        fault.hasFired = true;
        return Promise.reject(new Error("Injected failure"));
      },
    ),
  };
  return fault;
}

test("the examples give a Secret that logs in, and a restart writes nothing", async () => {
  const running = await start();
  const claim = { namespace: await cluster.namespace(), name: "orders" };
  await cluster.admin.create(Secret, {
    metadata: { namespace: "database-operator-system", name: "postgres" },
    stringData: { url: `${postgres().limitedUrl}\n` },
  });
  await cluster.kubectl(["apply", "-n", claim.namespace, "-f", join(APP, "examples/claim.yaml")]);
  await expectReason(claim, "NoClass");
  await cluster.kubectl(["apply", "-f", join(APP, "examples/class.yaml")]);
  await cluster.kubectl(["wait", "-n", claim.namespace, "--for=condition=Ready", "databaseclaim/orders"]);

  const secret = { ...claim, name: "orders-database" };
  const keys = Object.keys((await cluster.admin.get(Secret, secret))?.data ?? {});
  expect(keys.toSorted()).toEqual(["database", "endpoint", "password", "port", "url", "username"]);
  const { url, database } = await credentials(secret);
  expect(await query(url, "SELECT current_database() AS name")).toEqual([{ name: database }]);
  expect((await cluster.admin.get(DatabaseClaim, claim))?.status).toMatchObject({
    bindingPhase: "Bound",
    conditions: [
      { type: "Ready", status: "True", reason: "Available" },
      { type: "Synced", status: "True", reason: "ReconcileSuccess" },
    ],
  });

  await running.settle();
  await running.stop();
  const restarted = await start();
  await restarted.settle();
  expect(restarted.passes()).not.toEqual([]);
  expect(restarted.writes()).toEqual([]);
});

test("a selector picks the class, and a failure to save resourceRef makes no second Database", async () => {
  const fault = failPatch(DatabaseClaim, "resourceRef");
  await start(fault);
  const { name } = await newClass("Delete");
  const { claim, record } = await newClaim({ classSelector: { matchLabels: { id: name } } });
  await expectReason(claim, "Available");
  expect(fault.hasFired).toBe(true);
  const { items } = await cluster.admin.list(Database);
  expect(items.filter(({ spec }) => spec.classRef?.name === name)).toMatchObject([{ metadata: record }]);
  await expect(edit(DatabaseClaim, claim, { spec: { resourceRef: null } })).rejects.toMatchObject({
    code: 422,
  });

  await cluster.admin.delete(DatabaseClaim, claim);
  await expectGone(Database, record);
});

test("Delete drops the data, though the class has changed and gone and unbinding is interrupted", async () => {
  const fault = failPatch(Database, '"claimRef":null');
  await start(fault);
  const { claim, record, classRef, database } = await boundClaim("Delete");
  for (const other of [{ name: "other" }, null])
    await expect(edit(DatabaseClaim, claim, { spec: { classRef: other } })).rejects.toThrow(
      "spec.classRef cannot change",
    );
  await edit(DatabaseClass, classRef, { spec: { reclaimPolicy: "Retain" } });
  await cluster.admin.delete(DatabaseClass, classRef);
  expect(await onServer(database)).toBe(2);
  await cluster.admin.delete(DatabaseClaim, claim);
  await expectGone(DatabaseClaim, claim);
  await expectGone(Database, record);
  expect(fault.hasFired).toBe(true);
  expect(await onServer(database)).toBe(0);
});

test("Retain locks the old claim out, and only the documented steps bind a new one", async () => {
  await start();
  const { claim, record, classRef, url } = await boundClaim();
  await edit(DatabaseClass, classRef, { spec: { reclaimPolicy: "Delete" } });
  await cluster.admin.delete(DatabaseClaim, claim);
  await expectPhase(record, "Released");
  await expectGone(DatabaseClaim, claim);
  expect(await canLogIn(url)).toBe(false);

  await newClaim({ resourceRef: record }, claim);
  await expectReason(claim, "NotReserved");

  const namespace = await cluster.namespace();
  await runDocumented("name: restored", { DATABASE: record.name, NAMESPACE: namespace });
  expect(await notesAt((await credentials({ namespace, name: "restored" })).url)).toEqual(KEPT);
  await expectPhase(record, "Bound");
  await expectReason(claim, "NotReserved");
  expect(await canLogIn(url)).toBe(false);
});

test("a claim that names another's Database gets nothing, and takes nothing with it", async () => {
  await start();
  const owner = await boundClaim("Delete");
  const { claim } = await newClaim({ resourceRef: owner.record });
  await expectReason(claim, "NotReserved");
  expect(await cluster.admin.get(Secret, claim)).toBeUndefined();
  await cluster.admin.delete(DatabaseClaim, claim);
  await expectGone(DatabaseClaim, claim);
  expect((await cluster.admin.get(Database, owner.record))?.metadata.deletionTimestamp).toBeUndefined();
  expect(await notesAt(owner.url)).toEqual(KEPT);

  const other = await boundClaim("Delete");
  const crossed = new URL(other.url);
  crossed.pathname = owner.database;
  await expect(notesAt(crossed.href)).rejects.toThrow(/permission denied/);

  for (const { claim: ref, record } of [owner, other]) {
    await cluster.admin.delete(DatabaseClaim, ref);
    await expectGone(Database, record);
  }
});

test("a claim that never got a database says why, and can be deleted", async () => {
  await start();
  const cases = [
    [{ resourceRef: { name: "absent" } }, "ManagedResourceNotFound"],
    [{ classRef: { name: "absent" } }, "ClassNotFound"],
    [{ classRef: await newClass("Delete", "") }, "ServerSecretMissing"],
  ] as const;
  for (const [spec, reason] of cases) {
    const { claim, record } = await newClaim(spec);
    await expectReason(claim, reason);
    if (reason === "ServerSecretMissing") await expectPhase(record, "Unbindable");
    await cluster.admin.delete(DatabaseClaim, claim);
    await expectGone(DatabaseClaim, claim);
    await expectGone(Database, record);
  }
});

test("a claim deleted while its database is being made leaks nothing", async () => {
  const servers = postgresServers();
  const classRef = await newClass("Delete");
  const { claim, record } = await newClaim({ classRef });
  let made = "";
  const provision: typeof servers.provision = async (url, tenant, options) => {
    const findings = await servers.provision(url, tenant, options);
    if (!record.name.endsWith(tenant.marker.split("/")[1]!)) return findings;
    made = tenant.name;
    await cluster.admin.delete(DatabaseClaim, claim);
    await expectGone(DatabaseClaim, claim);
    return findings;
  };
  await start({ services: { ...servers, provision } });
  await expect.poll(() => made).not.toBe("");
  await expectGone(Database, record);
  expect(await onServer(made)).toBe(0);
});

test("a database that merely has the same name is neither handed out nor dropped", async () => {
  const { claim, record } = await newClaim({ classRef: await newClass("Delete") });
  const { metadata } = (await cluster.admin.get(DatabaseClaim, claim))!;
  const name = tenantName(claim.namespace!, claim.name, metadata.uid);
  await query(postgres().limitedUrl, `CREATE DATABASE "${name}"`);
  await start();
  await expectReason(claim, "NameTaken");
  expect(await cluster.admin.get(Secret, claim)).toBeUndefined();
  await cluster.admin.delete(DatabaseClaim, claim);
  await expectGone(Database, record);
  expect(await onServer(name)).toBe(1);
});

test.each(["Retain", "Delete"] as const)(
  "a Database deleted while bound serves until its claim goes: %s",
  async (policy) => {
    await start();
    const { claim, record, url, database } = await boundClaim(policy);
    await cluster.admin.delete(Database, record);
    await expectRecordReason(record, "InUse");
    expect(await notesAt(url)).toEqual(KEPT);
    await expectReason(claim, "Available");

    await cluster.admin.delete(DatabaseClaim, claim);
    await expectGone(Database, record);
    expect(await canLogIn(url)).toBe(false);
    expect(await onServer(database)).toBe(policy === "Delete" ? 0 : 2);
    if (policy === "Retain") expect(await notesAsSuperuser(database)).toEqual(KEPT);
  },
);

test("a claim that skips its finalizer leaves a Released Database, which can then be dropped", async () => {
  const running = await start();
  const { claim, record, url, database } = await boundClaim("Delete");
  await running.stop();
  await edit(DatabaseClaim, claim, { metadata: { finalizers: null } });
  await cluster.admin.delete(DatabaseClaim, claim);
  await start();
  await expectPhase(record, "Released");
  expect(await canLogIn(url)).toBe(false);
  expect(await notesAsSuperuser(database)).toEqual(KEPT);
  await cluster.admin.delete(Database, record);
  await expectGone(Database, record);
  expect(await onServer(database)).toBe(0);
});

test("a lost phase and a deleted or damaged Secret come back, each password stored before it is set", async () => {
  const servers = postgresServers();
  const unstored: string[] = [];
  const ensurePassword: typeof servers.ensurePassword = async (url, tenant, password, options) => {
    const { items } = await cluster.admin.list(Secret);
    if (!items.some(({ data }) => data?.password === btoa(password))) unstored.push(password);
    await servers.ensurePassword(url, tenant, password, options);
  };
  const running = await start({ services: { ...servers, ensurePassword } });
  const { claim, url, password } = await boundClaim();
  const currentNotes = async () => notesAt((await credentials(claim)).url || postgres().url);
  await running.settle();
  expect(unstored).toEqual([]);

  await edit(Secret, claim, { stringData: { url: "damaged" } });
  await expect.poll(async () => (await credentials(claim)).url).toBe(url);
  await edit(Secret, claim, { stringData: { password: "\0" } });
  await expect.poll(async () => (await credentials(claim)).password).toMatch(/^\w{48}$/);
  await expect.poll(currentNotes).toEqual(KEPT);
  await cluster.admin.delete(Secret, claim);
  await expect.poll(currentNotes).toEqual(KEPT);
  expect(await canLogIn(url)).toBe(false);

  await running.stop();
  const lost = '{"status":{"bindingPhase":null}}';
  await cluster.kubectl([
    "patch",
    "databaseclaim",
    claim.name,
    "-n",
    claim.namespace!,
    "--subresource=status",
    "--type=merge",
    "-p",
    lost,
  ]);
  await start();
  await expect
    .poll(async () => (await cluster.admin.get(DatabaseClaim, claim))?.status?.bindingPhase)
    .toBe("Bound");

  const objects = await Promise.all(
    [Event, Database, DatabaseClaim].map((kind: Kind) => cluster.admin.list(kind)),
  );
  const told = JSON.stringify([running.logs, objects]);
  for (const secret of [
    password,
    (await credentials(claim)).password,
    new URL(postgres().limitedUrl).password,
  ]) {
    expect(told).not.toContain(secret);
  }
});

test("a renamed Secret keeps its password, and never replaces someone else's", async () => {
  await start();
  const { claim, url } = await boundClaim();
  const target = { ...claim, name: "taken" };
  const unowned = await cluster.admin.create(Secret, {
    metadata: target,
    stringData: { password: "a".repeat(48) },
  });
  await edit(DatabaseClaim, claim, { spec: { writeConnectionSecretToRef: { name: "taken" } } });
  await expectReason(claim, "ChildNotOwned");
  expect(await cluster.admin.get(Secret, target)).toEqual(unowned);
  expect((await credentials(claim)).url).toBe(url);

  await cluster.admin.delete(Secret, target);
  await expectGone(Secret, claim);
  expect((await credentials(target)).url).toBe(url);
  expect(await notesAt(url)).toEqual(KEPT);
});

test("another server is not taken for the one with the data", async () => {
  const other = await startPostgres();
  onTestFinished(() => other.stop());
  await start();
  const { claim, record, classRef, url, database } = await boundClaim("Delete");
  await pointAt(classRef, other.limitedUrl);
  await expectReason(claim, "ServerChanged");
  await cluster.admin.delete(DatabaseClaim, claim);
  await expectGone(DatabaseClaim, claim);
  await expectRecordReason(record, "ServerChanged");
  expect(await notesAt(url)).toEqual(KEPT);
  await pointAt(classRef, postgres().limitedUrl);
  await expectGone(Database, record);
  expect(await onServer(database)).toBe(0);

  const moved = await boundClaim();
  await pointAt(moved.classRef, other.limitedUrl);
  await expectRecordReason(moved.record, "ServerChanged");
  await runDocumented("HOST_AND_PORT", {
    DATABASE: moved.record.name,
    HOST_AND_PORT: new URL(other.url).host,
  });
  await expectReason(moved.claim, "DatabaseMissing");
  expect(await countOnServer(other.url, moved.database)).toBe(0);
  expect((await credentials(moved.claim)).url).toBe(moved.url);
  await pointAt(moved.classRef, postgres().limitedUrl);
  await edit(Database, moved.record, { spec: { server: new URL(postgres().url).host } });
  await expectReason(moved.claim, "Available");
});

test("a Database restored without status neither replaces missing data nor drops what is in use", async () => {
  const running = await start();
  const [lost, used] = await Promise.all([boundClaim(), boundClaim("Delete")]);
  await running.stop();
  for (const { record } of [lost, used]) {
    const { metadata, spec } = (await cluster.admin.get(Database, record))!;
    await edit(Database, record, { metadata: { finalizers: null } });
    await cluster.admin.delete(Database, record);
    const { annotations, finalizers, labels } = metadata;
    await cluster.admin.create(Database, { metadata: { ...record, annotations, finalizers, labels }, spec });
  }
  await query(postgres().url, `DROP DATABASE "${lost.database}" WITH (FORCE)`);
  await cluster.admin.delete(Database, used.record);

  await start();
  await expectReason(lost.claim, "DatabaseMissing");
  await expectRecordReason(used.record, "InUse");
  expect(await onServer(lost.database)).toBe(1);
  expect(await notesAt(used.url)).toEqual(KEPT);

  await edit(Database, lost.record, { spec: { reclaimPolicy: "Delete" } });
  for (const { claim, record } of [lost, used]) {
    await cluster.admin.delete(DatabaseClaim, claim);
    await expectGone(Database, record);
  }
});

test("a server that is down shows on the claim, and recovery needs no help", async () => {
  await start();
  const old = await boundClaim();
  await postgres().pause();
  let fresh;
  try {
    await cluster.admin.delete(Secret, old.claim);
    fresh = await newClaim({ classRef: old.classRef });
    await expectReason(old.claim, "ServerUnreachable");
    await expectReason(fresh.claim, "ServerUnreachable");
    const abandoned = await newClaim({ classRef: await newClass("Delete") });
    await expectReason(abandoned.claim, "ServerUnreachable");
    await cluster.admin.delete(DatabaseClaim, abandoned.claim);
    await expectGone(Database, abandoned.record);
  } finally {
    await postgres().resume();
  }
  await expectReason(old.claim, "Available");
  await expectReason(fresh.claim, "Available");
  expect(await notesAt((await credentials(old.claim)).url)).toEqual(KEPT);
  expect(await canLogIn((await credentials(fresh.claim)).url)).toBe(true);
});
