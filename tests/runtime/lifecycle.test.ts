import {
  ConfigMap,
  isTerminating,
  type Outcome,
  requeueAfter,
  Secret,
  watch,
  type WatchEvent,
} from "@keelson/core";
import { defineController } from "@keelson/runtime";
import { describe, expect, test } from "vitest";
import { useCluster } from "../support/cluster.ts";
import { before } from "../support/operator.ts";
import { scene, Widget } from "./widget.ts";

const cluster = useCluster({ crds: [Widget] });
const OURS = "test.keelson.dev/cleanup";
const THEIRS = "example.com/theirs";

function recording(
  preRemove: () => Outcome = () => {},
  filter?: (widget: { metadata: { labels?: Record<string, string> } }) => boolean,
) {
  const calls: string[] = [];
  const controller = defineController({
    for: Widget,
    filter,
    reconcile: ({ metadata }) => void calls.push(`reconcile ${metadata.finalizers?.join()}`),
    finalizer: {
      name: OURS,
      preRemove() {
        calls.push("pre");
        return preRemove();
      },
      postRemove: () => void calls.push("post"),
    },
  });
  return { calls, controller };
}

describe("cleanup is never skipped", () => {
  test("the finalizer precedes the first reconcile; each hook runs once; others' finalizers stay", async () => {
    const s = await scene(cluster);
    const { calls, controller } = recording();
    const addTheirs = () => s.patch({ metadata: { finalizers: [THEIRS] } });
    const operator = await s.run(controller, { wrapClient: before("patch", () => true, addTheirs) });
    await s.create();
    await operator.settle();
    await s.remove();
    await operator.settle();
    await s.patch({ metadata: { labels: { still: "terminating" } } });
    await operator.settle();
    expect([...new Set(calls)]).toEqual([`reconcile ${THEIRS},${OURS}`, "pre", "post"]);
    expect(calls.slice(-3, -2)[0]).toMatch(/^reconcile/);
    expect((await s.get())?.metadata.finalizers).toEqual([THEIRS]);
  });

  test.each([
    [
      "thrown error",
      () => {
        throw new Error("not yet");
      },
    ],
    ["returned error", () => new Error("not yet")],
    ["requeue", () => requeueAfter(20)],
  ])("a %s from preRemove keeps the finalizer and is retried", async (name, refuse) => {
    const s = await scene(cluster);
    let isAllowed = false;
    const { calls, controller } = recording(() => (isAllowed ? undefined : refuse()));
    const operator = await s.run(controller);
    await s.create();
    await operator.settle();
    await s.remove();
    await expect.poll(() => calls.filter((call) => call === "pre").length).toBeGreaterThan(2);
    expect((await s.get())?.metadata.finalizers).toEqual([OURS]);
    expect(await s.ready()).toMatchObject({
      status: "False",
      reason: name === "requeue" ? "Deleting" : "ReconcileError",
    });
    expect(operator.logs.some(({ error }) => error === "not yet")).toBe(name !== "requeue");
    isAllowed = true;
    await expect.poll(() => s.get()).toBeUndefined();
    await operator.settle();
    expect(calls.filter((call) => call === "post")).toHaveLength(1);
  });

  test("a terminating object without our finalizer gets no hook; an invalid one with it is finalized", async () => {
    const s = await scene(cluster);
    await s.create({}, "a", { finalizers: [THEIRS] });
    await s.create({ value: "invalid" }, "b", { finalizers: [OURS] });
    await s.remove("a");
    await s.remove("b");
    const { calls, controller } = recording();
    await (await s.run(controller)).settle();
    expect(calls).toEqual(["pre", "post"]);
    expect(await s.get("b")).toBeUndefined();
  });

  test("an object that is gone before our removal is a success", async () => {
    const s = await scene(cluster);
    await s.create({}, "a", { finalizers: [OURS] });
    await s.remove();
    const force = () => s.patch({ metadata: { finalizers: null } });
    const operator = await s.run(recording().controller, { wrapClient: before("patch", () => true, force) });
    await operator.settle();
    expect(operator.logs.filter(({ level }) => level === "error")).toEqual([]);
    expect(operator.writes().map(({ code }) => code)).toEqual([404]);
  });

  test("a filter follows edits into and out of scope, and still finalizes", async () => {
    const s = await scene(cluster);
    const { calls, controller } = recording(undefined, ({ metadata }) => metadata.labels?.mine === "yes");
    const operator = await s.run(controller);
    const label = async (mine: string) => {
      await s.patch({ metadata: { labels: { mine } } });
      await operator.settle();
    };
    await s.create();
    await label("no");
    expect(calls).toEqual([]);
    await label("yes");
    await label("no");
    await s.remove();
    await operator.settle();
    expect(calls).toEqual([`reconcile ${OURS}`, "pre", "post"]);
    expect(await s.get()).toBeUndefined();
  });

  test("an object that leaves the selector with our finalizer is reported", async () => {
    const s = await scene(cluster);
    const operator = await s.run(recording().controller, { selector: "shard=a" });
    await s.create({}, "a", { labels: { shard: "a" } });
    await operator.settle();
    await s.patch({ metadata: { labels: { shard: "b" } } });
    await operator.settle();
    expect(await s.events()).toMatchObject([{ type: "Warning", reason: "FinalizerOutsideSelection" }]);
  });

  test("a closed gate means no finalizer, reconcile or status", async () => {
    const s = await scene(cluster);
    const operator = await s.run(
      defineController({
        for: Widget,
        gate: ({ spec }) => spec.value === "open",
        reconcile() {},
        finalizer: { name: OURS, preRemove() {} },
      }),
    );
    await s.create();
    await operator.settle();
    expect(operator.writes()).toEqual([]);
    await s.edit({ value: "open" });
    await operator.settle();
    await s.edit({ value: "closed" });
    await s.remove();
    await operator.settle();
    expect((await s.get())?.metadata.finalizers).toEqual([OURS]);
  });
});

describe("explicit watches", () => {
  test("give the old and new object, only to live objects, and a recreated name inherits nothing", async () => {
    const s = await scene(cluster);
    const asked: string[] = [];
    const last: (WatchEvent | undefined)[] = [];
    const operator = await s.run(
      defineController({
        for: Widget,
        watches: [
          watch(ConfigMap, {
            shouldReconcile({ object, previous }, widget) {
              asked.push(widget.metadata.name);
              return widget.metadata.name === "a" && object.data?.n !== previous?.data?.n;
            },
          }),
          watch(Secret, {}),
        ],
        reconcile: ({ metadata }, ctx) => void (metadata.name === "a" && last.push(ctx.lastWatchEvent)),
      }),
    );
    const step = async (action: Promise<unknown>) => {
      await action;
      await operator.settle();
    };
    const edit = (data: object) => s.admin.patch(ConfigMap, s.ref("c"), { type: "merge", body: { data } });
    await step(Promise.all([s.create(), s.create({}, "b")]));
    await step(s.remove("b"));
    await step(s.admin.create(Secret, { metadata: s.ref() }));
    await step(s.admin.create(ConfigMap, { metadata: s.ref("c"), data: { n: "1" } }));
    await step(edit({ n: "2" }));
    await step(edit({ other: "ignored" }));
    await step(s.edit({ value: "reading does not clear it" }));
    await step(s.admin.delete(ConfigMap, s.ref("c")));
    await step(s.remove().then(() => s.create()));
    expect(asked).toEqual(["a", "a", "a", "a"]);
    expect(last.map((event) => event?.type)).toEqual([
      undefined,
      "created",
      "updated",
      "updated",
      "deleted",
      undefined,
    ]);
    expect(last[2]).toMatchObject({
      object: { data: { n: "2" } },
      previous: { data: { n: "1" } },
      time: expect.any(Number),
    });
  });

  test("wake an object that was already terminating at start", async () => {
    const s = await scene(cluster);
    await s.create({}, "a", { finalizers: [OURS] });
    await s.remove();
    const operator = await s.run(
      defineController({
        for: Widget,
        watches: [watch(ConfigMap, { map: ({ object }) => [{ name: object.metadata.name }] })],
        reconcile() {},
        finalizer: {
          name: OURS,
          preRemove: (_, ctx) => (ctx.lastWatchEvent ? undefined : requeueAfter("1h")),
        },
      }),
    );
    await operator.settle();
    expect(isTerminating((await s.get()) ?? {})).toBe(true);
    await s.admin.create(ConfigMap, { metadata: s.ref() });
    await operator.settle();
    expect(await s.get()).toBeUndefined();
  });
});

test("once and progress messages are held back", async () => {
  const s = await scene(cluster);
  const operator = await s.run(
    defineController({
      for: Widget,
      reconcile(_, { log }) {
        for (const message of ["once", "once"]) log.once(message);
        for (const message of ["step 1", "step 1", "step 2"]) log.progress(message);
      },
    }),
  );
  const count = (message: string) => operator.logs.filter(({ msg }) => msg === message).length;
  await s.create();
  await operator.settle();
  expect([count("once"), count("step 1"), count("step 2")]).toEqual([1, 1, 1]);
  await s.patch({ metadata: { labels: { same: "generation" } } });
  await operator.settle();
  await s.edit({ value: "next generation" });
  await operator.settle();
  expect(count("once")).toBe(2);
});
