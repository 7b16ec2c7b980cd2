import { spawn } from "node:child_process";
import { once } from "node:events";
import { createClient } from "@keelson/client";
import { ConfigMap, Lease } from "@keelson/core";
import { buildManifests } from "@keelson/operator";
import { defineController, Manager, type ManagerOptions } from "@keelson/runtime";
import { startFaultProxy } from "@keelson/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { useCluster } from "../support/cluster.ts";
import { installManifests } from "../support/process.ts";
import { scene, Widget } from "./widget.ts";

const cluster = useCluster({ crds: [Widget] });
const timing = { leaseDuration: "5s", renewDeadline: "4s", retryPeriod: "200ms" };

/** Resolves once it is ready. It stops with the test. */
async function startManager(
  server: string,
  token: string,
  options: Omit<ManagerOptions<string>, "name" | "client">,
) {
  const client = createClient({ server, ca: cluster.plane.credentials.ca, token });
  const manager = new Manager({ name: "widgets", client, ...options });
  const stopping = new AbortController();
  const done = manager.run(stopping.signal).finally(() => client.close());
  const stop = () => (stopping.abort(), done);
  onTestFinished(stop);
  await manager.whenReady();
  return { manager, stop };
}

async function replicas() {
  const s = await scene(cluster);
  const seen: string[] = [];
  const gate = { open: Promise.resolve() };
  const controllers = [
    defineController({
      for: Widget,
      async reconcile({ metadata }, ctx, replica: string) {
        seen.push(`${replica}:${metadata.name}`);
        await gate.open;
        ctx.status.note = replica;
      },
    }),
  ];
  const scope = { namespace: s.namespace, watchNamespaces: [s.namespace] };
  const { token } = await installManifests(cluster, buildManifests({ name: "widgets", controllers }, scope));
  function start(replica: string, options: Partial<ManagerOptions<string>> = {}) {
    const leaderElection = { namespace: s.namespace, name: "shared", ...timing };
    return startManager(cluster.plane.server, token, {
      ...scope,
      controllers,
      services: replica,
      leaderElection,
      ...options,
    });
  }
  return { s, seen, gate, start, lease: async () => (await s.admin.get(Lease, s.ref("shared")))?.spec };
}

test("a standby is ready and idle; the leader drains, then releases, and the standby takes over", async () => {
  const { s, seen, gate, start, lease } = await replicas();
  const first = await start("first", {
    leaderElection: { ...timing, namespace: s.namespace, name: "shared", leaseDuration: "1h" },
  });
  const second = await start("second");
  expect([second.manager.isReady, second.manager.isLeader]).toEqual([true, false]);
  const release = Promise.withResolvers<void>();
  gate.open = release.promise;
  await s.create();
  await expect.poll(() => seen).toEqual(["first:a"]);

  const stopped = first.stop();
  const held = await lease();
  await expect.poll(async () => (await lease())?.renewTime).not.toBe(held?.renewTime);
  expect((await lease())?.holderIdentity).toBe(held?.holderIdentity);
  release.resolve();
  await stopped;
  // The Lease would last an hour, so only a release lets the standby in.
  await expect.poll(async () => (await s.get())?.status?.note).toBe("second");
  expect(await lease()).toMatchObject({ leaseTransitions: 1 });
});

test("a holder's clock is never trusted: a far-future renewTime still expires", async () => {
  const { s, start } = await replicas();
  const spec = { holderIdentity: "other", leaseDurationSeconds: 2, renewTime: "2999-01-01T00:00:00.000000Z" };
  await s.admin.create(Lease, { metadata: s.ref("shared"), spec });
  const { manager } = await start("only");
  expect(manager.isLeader).toBe(false);
  await expect.poll(() => manager.isLeader).toBe(true);
});

test("a leader whose Lease is taken stops, and rejoins the election", async () => {
  const { s, start } = await replicas();
  const { manager } = await start("only");
  await s.admin.patch(Lease, s.ref("shared"), {
    type: "merge",
    body: { spec: { holderIdentity: "other", leaseDurationSeconds: 2 } },
  });
  await expect.poll(() => manager.isLeader).toBe(false);
  await s.create();
  await expect.poll(() => s.ready()).toMatchObject({ status: "True" });
});

test("each deployment has its own Lease and only its own objects", async () => {
  const { s, seen, start } = await replicas();
  const leaderElection = { namespace: s.namespace, ...timing };
  for (const shard of ["x", "y"]) {
    await start(shard, { selector: `shard=${shard}`, leaderElection });
    await s.create({}, `in-${shard}`, { labels: { shard } });
  }
  await expect.poll(() => seen.toSorted()).toEqual(["x:in-x", "y:in-y"]);
  expect((await s.admin.list(Lease, { namespace: s.namespace })).items).toHaveLength(2);
});

test("client-go waits while we hold the Lease, takes it when we release it, and we wait for client-go", async () => {
  const { s, start, lease } = await replicas();
  const ours = await start("ours");
  const rival = spawn(cluster.plane.binaries.controllerManager, [
    `--kubeconfig=${cluster.plane.kubeconfigPath}`,
    "--controllers=ttl-controller",
    "--secure-port=0",
    "--v=4",
    `--leader-elect-resource-namespace=${s.namespace}`,
    "--leader-elect-resource-name=shared",
    "--leader-elect-retry-period=200ms",
  ]);
  const closed = once(rival, "close");
  onTestFinished(async () => void (rival.kill("SIGKILL"), await closed));
  let output = "";
  rival.stderr.on("data", (chunk) => (output += chunk));
  const identity = (await lease())?.holderIdentity;
  await expect.poll(() => output).toContain(`lock is held by ${identity} and has not yet expired`);
  await ours.stop();
  await expect.poll(() => output).toMatch(/successfully acquired lease/i);
  const { manager } = await start("again");
  expect(manager.isLeader).toBe(false);
  expect(await lease()).toMatchObject({ leaseTransitions: 1 });
});

describe("a hand-over", () => {
  const HAND_OVER = "keelson.dev/hand-over";
  /** Neither a poll nor an expiry comes within a test. */
  const never = { leaseDuration: "3h", renewDeadline: "2h", retryPeriod: "1h" };

  /** Replicas that copy each Widget's value to a ConfigMap, each behind its own proxy. */
  async function pair(verbs = (granted: string[]) => granted) {
    const s = await scene(cluster);
    const seen: string[] = [];
    const cached = new Set<string>();
    const controllers = [
      defineController({
        for: Widget,
        owns: [ConfigMap],
        filter: ({ metadata }) => Boolean(cached.add(metadata.resourceVersion)),
        workers: 1,
        async reconcile({ metadata: { name }, spec: { value = "" } }, ctx, replica: string) {
          seen.push(`${replica}:${name}=${value}`);
          await ctx.apply(ConfigMap, { metadata: { name }, data: { value } });
        },
      }),
    ];
    const scope = { namespace: s.namespace, watchNamespaces: [s.namespace] };
    const manifests = buildManifests({ name: "widgets", controllers }, scope);
    for (const { rules = [] } of manifests as { rules?: { resources: string[]; verbs: string[] }[] }[])
      for (const rule of rules) if (rule.resources.includes("leases")) rule.verbs = verbs(rule.verbs);
    const { token } = await installManifests(cluster, manifests);
    async function start(replica: string, election: Partial<ManagerOptions["leaderElection"]> = {}) {
      const proxy = await startFaultProxy(cluster.plane);
      // These run in reverse, so the proxy outlives the manager.
      onTestFinished(() => proxy.close());
      const leaderElection = { namespace: s.namespace, name: "shared", ...never, ...election };
      const { manager, stop } = await startManager(proxy.server, token, {
        ...scope,
        controllers,
        services: replica,
        leaderElection,
      });
      const isWatching = () => proxy.requests.some((r) => r.verb === "watch" && r.resource === "leases");
      if (!manager.isLeader) await expect.poll(isWatching).toBe(true);
      const lists = () =>
        proxy.requests.filter(({ verb, resource }) => verb === "list" && resource !== "leases");
      return { manager, stop, proxy, lists, seen: () => seen.filter((each) => each.startsWith(replica)) };
    }
    const served = async (value: string, name = "a") => {
      await expect.poll(async () => (await s.admin.get(ConfigMap, s.ref(name)))?.data?.value).toBe(value);
      const { generation } = (await s.get(name))!.metadata;
      await expect
        .poll(() => s.ready(name))
        .toMatchObject({ status: "True", observedGeneration: generation });
    };
    const mark = async () => (await s.admin.get(Lease, s.ref("shared")))?.metadata.annotations?.[HAND_OVER];
    return { s, start, served, mark, cached };
  }

  test("a standby writes nothing, sees the release, and leads without a list", async () => {
    const { s, start, served, mark } = await pair();
    const first = await start("first");
    await s.create({ value: "1" });
    await served("1");
    // Its lists come after the leader's last write, so it has reached the mark however slow its watches are.
    const second = await start("second");
    expect(second.lists().map(({ resource }) => resource)).toEqual(
      expect.arrayContaining(["widgets", "configmaps"]),
    );
    expect([second.seen(), second.proxy.requests.filter(({ method }) => method !== "GET")]).toEqual([[], []]);
    const before = second.lists().length;
    await first.stop();
    await s.edit({ value: "2" });
    await served("2");
    expect(second.lists().slice(before)).toEqual([]);
    expect(await mark()).toBeUndefined();
  });

  test("a restart after a leader that left a mark lists from the server's cache", async () => {
    const { s, start, served, mark } = await pair();
    const first = await start("first");
    await s.create({ value: "1" });
    await served("1");
    await first.stop();
    const left = (await mark()) ?? "";
    // A request for a version waits until the server's cache has it.
    for (const [kind, path] of [
      [Widget, `/apis/${Widget.apiVersion}`],
      [ConfigMap, "/api/v1"],
    ] as const) {
      const { resourceVersion } = (await s.admin.get(kind, s.ref("a")))!.metadata;
      await s.admin.request({
        method: "GET",
        path: `${path}/namespaces/${s.namespace}/${kind.plural}/a?resourceVersion=${resourceVersion}`,
      });
    }
    const versions = ({ lists }: typeof first) => new Set(lists().map(({ query }) => query.resourceVersion));
    expect([versions(first), left]).toEqual([new Set([undefined]), expect.stringContaining("configmaps")]);
    const second = await start("second");
    expect(versions(second)).toEqual(new Set(["0"]));
    await s.edit({ value: "2" });
    await served("2");
  });

  test("a standby whose watches are held back acts on nothing older than the leader did", async () => {
    const { s, start, served } = await pair();
    const first = await start("first");
    for (const name of ["a", "gone"]) await s.create({ value: "old" }, name);
    await served("old", "gone");
    const second = await start("second");
    second.proxy.holdWatches(({ resource }) => resource !== "leases");
    await s.remove("gone");
    await s.edit({ value: "new" });
    await served("new");
    await first.stop();
    await expect.poll(second.seen).not.toEqual([]);
    await second.stop();
    expect(new Set(second.seen())).toEqual(new Set(["second:a=new"]));
  });

  test("a mark counts for nothing once someone else has led", async () => {
    const { s, start, served, mark } = await pair();
    const first = await start("first");
    await s.create({ value: "old" });
    await served("old");
    const second = await start("second");
    second.proxy.holdWatches(({ resource }) => resource !== "leases");
    const blind = second.proxy.holdWatches({ resource: "leases" });
    await first.stop();
    // As client-go leaves it, which keeps annotations.
    await s.admin.patch(Lease, s.ref("shared"), { type: "merge", body: { spec: { leaseTransitions: 1 } } });
    expect(await mark()).toContain('"leaseTransitions":0');
    await s.edit({ value: "new" });
    blind.remove();
    await expect.poll(second.seen).not.toEqual([]);
    expect(second.seen()[0]).toBe("second:a=new");
  });

  test("no mark is left after a write whose answer was lost", async () => {
    const { s, start, served, mark } = await pair();
    const first = await start("first");
    first.proxy.loseResponse({ resource: "widgets", subresource: "status" }, { times: 1 });
    await s.create({ value: "1" });
    await served("1");
    await first.stop();
    expect(await mark()).toBeUndefined();
  });

  test("what changed meanwhile is served before the rest", async () => {
    const { s, start, served, cached } = await pair();
    const first = await start("first");
    for (const name of ["a", "b", "z"]) await s.create({ value: "1" }, name);
    for (const name of ["a", "b", "z"]) await served("1", name);
    const second = await start("second");
    const blind = second.proxy.holdWatches({ resource: "leases" });
    await first.stop();
    // This leaves the generation alone, so only the standby's watch can tell that it is news.
    const { metadata } = await s.patch({ metadata: { labels: { edited: "yes" } } }, "z");
    await expect.poll(() => cached).toContain(metadata.resourceVersion);
    blind.remove();
    await expect.poll(second.seen).not.toEqual([]);
    expect(second.seen()[0]).toBe("second:z=1");
  });

  test("under a Role without watch on leases, the standby polls", async () => {
    const { s, start, served } = await pair((verbs) => verbs.filter((verb) => verb !== "watch"));
    const first = await start("first");
    const second = await start("second", { retryPeriod: "50ms" });
    const watches = () => second.proxy.requests.filter((r) => r.verb === "watch" && r.resource === "leases");
    await expect.poll(watches).toMatchObject([{ status: 403 }]);
    await first.stop();
    await s.create({ value: "1" });
    await served("1");
  });

  test.runIf(process.platform === "linux")(
    "only the holder's pod takes the Lease early, and only once the holder has ended",
    async () => {
      const { s, start } = await pair();
      const pod = { podUid: s.namespace };
      const first = await start("first", pod);
      const beside = await start("beside", pod);
      expect([first.manager.isLeader, beside.manager.isLeader]).toEqual([true, false]);
      // It ends as if killed, with the Lease held.
      first.proxy.respond({ resource: "leases" }, { status: 403 });
      await first.stop();
      expect((await start("elsewhere", { podUid: `${s.namespace}-other` })).manager.isLeader).toBe(false);
      expect((await start("restarted", pod)).manager.isLeader).toBe(true);
    },
  );
});
