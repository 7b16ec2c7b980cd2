import { queryObjects } from "node:v8";
import { type Client, ConfigMap, type Kind, Secret, systemClock } from "@keelson/core";
import { type Cache, defineController, type Host } from "@keelson/runtime";
import { expect, test } from "vitest";
import { Dependency } from "../../packages/runtime/src/cluster/dependency.ts";
import { childLabels } from "../../packages/runtime/src/reconcile/children/ownership.ts";
import { ObjectState } from "../../packages/runtime/src/reconcile/object-state.ts";
import { useCluster } from "../support/cluster.ts";
import { scene, Widget } from "./widget.ts";

const cluster = useCluster({ crds: [Widget] });

test("what is listed is watched: members entering, changing and leaving, and nothing else", async () => {
  const s = await scene(cluster);
  const operator = await s.run(
    defineController({
      for: Widget,
      reads: [ConfigMap],
      async reconcile(_, ctx) {
        const members = await ctx.list(ConfigMap, { labelSelector: "team=a" });
        ctx.status.note = members.map(({ metadata, data }) => `${metadata.name}=${data?.n}`).join();
      },
    }),
  );
  const noteAfter = async (change: Promise<unknown>) => {
    await change;
    await operator.settle();
    return (await s.get())?.status?.note;
  };
  const edit = (body: object) => s.admin.patch(ConfigMap, s.ref("x"), { type: "merge", body });
  expect(await noteAfter(s.create())).toBe("");
  expect(await noteAfter(s.admin.create(ConfigMap, { metadata: s.ref("x"), data: { n: "1" } }))).toBe("");
  expect(operator.passes()).toHaveLength(1);
  expect(await noteAfter(edit({ metadata: { labels: { team: "a" } } }))).toBe("x=1");
  expect(await noteAfter(edit({ data: { n: "2" } }))).toBe("x=2");
  expect(await noteAfter(edit({ metadata: { labels: { team: "b" } } }))).toBe("");
  expect(operator.passes().at(-1)?.trigger).toBe(`read: ConfigMap ${s.namespace}/x updated`);
});

test("objects that each list their own label share a few lists, and a change costs one read", async () => {
  const s = await scene(cluster);
  const names = Array.from({ length: 30 }, (_, index) => `w${index}`);
  const member = (name: string, app: string) =>
    s.admin.create(ConfigMap, { metadata: { ...s.ref(name), labels: { app } } });
  await Promise.all(names.flatMap((name) => [s.create({}, name), member(`${name}-b`, name)]));
  const reads: string[] = [];
  const wrapClient = (client: Client): Client => {
    const [get, list, listPages] = [
      client.get.bind(client),
      client.list.bind(client),
      client.listPages.bind(client),
    ];
    const note = (kind: Kind, what: unknown) =>
      kind.kind === "ConfigMap" && what && reads.push(JSON.stringify(what));
    client.get = (kind, ref, options) => (note(kind, ref.name), get(kind, ref, options));
    client.list = (kind, options) => (note(kind, options?.labelSelector), list(kind, options));
    client.listPages = (kind, options) => (note(kind, options?.labelSelector), listPages(kind, options));
    return client;
  };
  const operator = await s.run(
    defineController({
      for: Widget,
      reads: [ConfigMap],
      async reconcile({ metadata }, ctx) {
        const members = await ctx.list(ConfigMap, { labelSelector: `app=${metadata.name}` });
        ctx.status.note = members.map((each) => each.metadata.name).join();
      },
    }),
    { wrapClient },
  );
  const notes = (of: string[]) => Promise.all(of.map(async (name) => (await s.get(name))?.status?.note));
  await expect.poll(() => notes(names)).toEqual(names.map((name) => `${name}-b`));
  await operator.settle();
  expect(reads).toContain('"app"');
  expect(reads.length).toBeLessThan(10);

  reads.length = 0;
  const before = operator.passes().length;
  await member("unrelated", "other");
  await s.admin.patch(ConfigMap, s.ref("w1-b"), {
    type: "merge",
    body: { metadata: { labels: { app: "w2" } } },
  });
  await expect.poll(() => notes(["w1", "w2"])).toEqual(["", "w1-b,w2-b"]);
  await s.admin.delete(ConfigMap, s.ref("w3-b"));
  await expect.poll(() => notes(["w3"])).toEqual([""]);
  await operator.settle();
  expect(reads).toEqual(['"w1-b"']);
  const reconciled = operator
    .passes()
    .slice(before)
    .map(({ object }) => object);
  expect(new Set(reconciled)).toEqual(new Set(["w1", "w2", "w3"].map((name) => `${s.namespace}/${name}`)));
});

test("at start, objects that each read something absent share one list of names", async () => {
  const s = await scene(cluster);
  const names = Array.from({ length: 100 }, (_, index) => `w${100 + index}`);
  await Promise.all([
    ...names.map((name) => s.create({}, name)),
    s.admin.create(ConfigMap, { metadata: s.ref("w198") }),
  ]);
  const found = new Map<string, boolean[]>();
  const operator = await s.run(
    defineController({
      for: Widget,
      reads: [ConfigMap],
      owns: [ConfigMap],
      workers: 1,
      async reconcile({ metadata: { name } }, ctx) {
        if (name === "w199") await ctx.apply(ConfigMap, { metadata: { name } });
        found.set(name, [...(found.get(name) ?? []), (await ctx.get(ConfigMap, name)) !== undefined]);
      },
    }),
  );
  await operator.settle();
  expect(names.filter((name) => found.get(name)?.[0])).toEqual(["w198", "w199"]);
  expect(operator.requests.filter(({ method }) => method === "GET").length).toBeLessThan(85);

  await s.admin.create(ConfigMap, { metadata: s.ref("w197") });
  await expect.poll(() => found.get("w197")).toEqual([false, true]);
});

test("a body is fetched once for all readers, and all state goes with the last of them", async () => {
  const s = await scene(cluster);
  await s.admin.create(Secret, { metadata: s.ref("shared") });
  const defined = defineController({
    for: Widget,
    reads: [Secret],
    workers: 1,
    async reconcile({ spec }, ctx) {
      if (spec.value) return;
      await ctx.get(Secret, "shared");
      await ctx.list(Secret, { labelSelector: "a=b" });
    },
  });
  const operator = await s.run(defined);
  const sizes = () => [ObjectState, Dependency].map((type) => queryObjects(type, { format: "count" }));
  await s.create();
  await operator.settle();

  const before = operator.requests.length;
  await s.create({}, "b");
  await expect.poll(() => s.ready("b")).toBeDefined();
  expect(operator.requests.slice(before).filter(({ method }) => method === "GET")).toEqual([]);
  expect(sizes()).toEqual([2, 2]);

  await s.remove();
  await s.edit({ value: "reads nothing" }, "b");
  await operator.settle();
  expect(sizes()).toEqual([1, 0]);
  await s.remove("b");
  await operator.settle();
  expect(sizes()).toEqual([0, 0]);
});

test("at start, an object that changed while nobody watched goes first", async () => {
  const s = await scene(cluster);
  const controller = defineController({ for: Widget, workers: 1, reconcile() {} });
  const first = await s.run(controller);
  for (const name of ["a", "b", "z"]) await s.create({}, name);
  await first.settle();
  await first.stop();
  await s.edit({ value: "changed" }, "z");
  const second = await s.run(controller);
  await second.settle();
  expect(second.passes().map(({ object }) => object)).toEqual(
    ["z", "a", "b"].map((name) => `${s.namespace}/${name}`),
  );
});

test("each deployment caches only its own children, and takes up those of an object that joins it", async () => {
  const s = await scene(cluster);
  const defined = defineController({
    for: Widget,
    owns: [ConfigMap],
    reconcile: async ({ metadata }, ctx) =>
      void (await ctx.ensure(ConfigMap, { metadata: { name: metadata.name } })),
  });
  const hosts: Host[] = [];
  for (const shard of ["x", "y"]) {
    await s.create({}, shard, { labels: { shard } });
    await s.run(
      { ...defined, start: (host) => (hosts.push(host), defined.start(host)) },
      { selector: `shard=${shard}` },
    );
  }
  const caches: Cache[] = [];
  for (const host of hosts) {
    const matchLabels = childLabels("widgets", host.assignment.selector);
    caches.push(host.cluster.cache({ kind: ConfigMap, labelSelector: { matchLabels }, optional: true }));
  }
  const cached = () => caches.map((cache) => ["x", "y"].filter((name) => cache.get(s.ref(name))));
  await expect.poll(cached).toEqual([["x"], ["y"]]);
  await s.patch({ metadata: { labels: { shard: "x" } } }, "y");
  await expect.poll(cached).toEqual([["x", "y"], []]);
});

test("resync reconciles with no change", async () => {
  const s = await scene(cluster);
  await s.create();
  const operator = await s.run(defineController({ for: Widget, resync: 50, reconcile() {} }));
  await expect
    .poll(() =>
      operator
        .passes()
        .map(({ trigger }) => trigger)
        .slice(0, 3),
    )
    .toEqual(["start", "resync", "resync"]);
});

test("a deletion that hangs outside the selector is reported at start", async () => {
  const s = await scene(cluster);
  const name = "test.keelson.dev/cleanup";
  await s.create({}, "a", { finalizers: [name] });
  await s.remove();
  const clock = { ...systemClock, now: () => Date.now() + 120_000 };
  await s.run(defineController({ for: Widget, reconcile() {}, finalizer: { name, preRemove() {} } }), {
    selector: "shard=a",
    clock,
  });
  await expect.poll(() => s.events()).toMatchObject([{ reason: "FinalizerOutsideSelection" }]);
});

test("a flood of events is cut short, long notes fit, and the reconcile waits for none", async () => {
  const s = await scene(cluster);
  const operator = await s.run(
    defineController({
      for: Widget,
      reconcile(_, ctx) {
        for (let n = 0; n < 1000; n++) ctx.event({ reason: "Flood", message: `${n} ${"é".repeat(2000)}` });
      },
    }),
  );
  await s.create();
  await operator.settle();
  expect(await s.events()).toHaveLength(25);
});
