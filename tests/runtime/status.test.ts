import { ConfigMap, conditionsOf, Pod, Secret, TerminalError, waiting } from "@keelson/core";
import { defineController } from "@keelson/runtime";
import { describe, expect, test } from "vitest";
import { useCluster } from "../support/cluster.ts";
import { before } from "../support/operator.ts";
import { scene, Widget } from "./widget.ts";

const cluster = useCluster({ crds: [Widget] });

const reportsValue = defineController({
  for: Widget,
  reconcile({ spec }, ctx) {
    ctx.status.note = spec.value;
  },
});

describe("status tells the truth", () => {
  test("Ready follows the generation, and kubectl can wait for it", async () => {
    const s = await scene(cluster);
    const operator = await s.run(reportsValue);
    await s.create({ value: "1" });
    await cluster.kubectl(["-n", s.namespace, "wait", "--for=condition=Ready", "widget/a"]);
    const first = await s.ready();
    expect((await s.get())?.metadata.managedFields).toContainEqual(
      expect.objectContaining({ manager: "widgets/widget", subresource: "status" }),
    );
    await s.edit({ value: null });
    await operator.settle();
    expect((await s.get())?.status).toEqual({
      observedGeneration: 2,
      conditions: [{ ...first, observedGeneration: 2 }],
    });
    await s.patch({ metadata: { labels: { only: "labels" } } });
    await operator.settle();
    expect([operator.passes().length, operator.writes().length]).toEqual([3, 2]);
  });

  test("a spec that the reconcile itself patched is reconciled too", async () => {
    const s = await scene(cluster);
    const operator = await s.run(
      defineController({
        for: Widget,
        writes: [Widget],
        async reconcile({ metadata, spec }, ctx) {
          await ctx.patch(Widget, metadata, { spec: { value: "filled in" } });
          ctx.status.note = spec.value;
        },
      }),
    );
    await s.create();
    await operator.settle();
    expect((await s.get())?.status).toMatchObject({
      note: "filled in",
      observedGeneration: 2,
      conditions: [{ type: "Ready", observedGeneration: 2 }],
    });
  });

  test("waiting is not ready and no failure; a Ready set by the author wins", async () => {
    const s = await scene(cluster);
    const operator = await s.run(
      defineController({
        for: Widget,
        reconcile({ spec }, ctx) {
          if (spec.value === "wait") return waiting("no quorum yet", "2 of 3");
          if (spec.value === "own") ctx.setCondition({ type: "Ready", status: false, reason: "Mine" });
          return undefined;
        },
      }),
    );
    await s.create({ value: "wait" });
    await operator.settle();
    expect(await s.ready()).toMatchObject({ status: "False", reason: "NoQuorumYet", message: "2 of 3" });
    await s.edit({ value: "own" });
    await operator.settle();
    await s.patch({ metadata: { labels: { second: "pass" } } });
    await operator.settle();
    expect(await s.ready()).toMatchObject({ status: "False", reason: "Mine" });
    await s.edit({ value: "" });
    await operator.settle();
    expect(await s.ready()).toMatchObject({ status: "True" });
    expect(await s.events()).toEqual([]);
  });

  test("fields and conditions written by others during the reconcile survive, even a replaced list", async () => {
    const s = await scene(cluster);
    const theirs = {
      type: "Theirs",
      status: "True",
      reason: "R",
      message: "",
      lastTransitionTime: "2030-01-01T00:00:00Z",
    } as const;
    const interfere = () => s.patch({ status: { foreign: "kept", conditions: [theirs] } }, "a", "status");
    const operator = await s.run(
      defineController({
        for: Widget,
        reconcile({ spec }, ctx) {
          ctx.status.note = "mine";
          ctx.status.conditions = [{ ...theirs, type: "Mine" }];
          if (spec.value) ctx.removeCondition("Mine");
        },
      }),
      { wrapClient: before("patch", () => true, interfere) },
    );
    const types = async () =>
      conditionsOf(await s.get())
        .map(({ type }) => type)
        .sort();
    await s.create();
    await operator.settle();
    expect((await s.get())?.status).toMatchObject({ note: "mine", foreign: "kept" });
    expect(await types()).toEqual(["Mine", "Ready", "Theirs"]);
    await s.edit({ value: "remove" });
    await operator.settle();
    expect(await types()).toEqual(["Ready", "Theirs"]);
  });

  test("an old object's status never lands on its replacement", async () => {
    const s = await scene(cluster);
    const replace = async () => {
      await s.remove();
      await s.create();
    };
    const operator = await s.run(
      defineController({
        for: Widget,
        reconcile: ({ spec }, ctx) => void (spec.value && (ctx.status.note = spec.value)),
      }),
      { wrapClient: before("patch", () => true, replace) },
    );
    await s.create({ value: "old" });
    await operator.settle();
    expect((await s.get())?.status?.note).toBeUndefined();
    expect(await s.ready()).toMatchObject({ status: "True" });
  });

  test("one controller per kind keeps Ready, and a mapping replaces it", async () => {
    const s = await scene(cluster);
    const failing = defineController({
      name: "second",
      for: Widget,
      reconcile: () => new TerminalError("no"),
    });
    const both = await s.run([reportsValue, failing]);
    await s.create();
    await both.settle();
    expect(await s.ready()).toMatchObject({ status: "True" });
    await both.stop();

    const mapped = await s.run(
      defineController({
        for: Widget,
        reconcile: () => new TerminalError("no", { reason: "Broken" }),
        status: (_, ctx, outcome) =>
          void (ctx.status.note = outcome.type === "failed" ? outcome.reason : "fine"),
      }),
    );
    await s.create({}, "b");
    await mapped.settle();
    expect((await s.get("b"))?.status).toEqual({ note: "Broken" });
  });

  test("a built-in kind gets no status", async () => {
    const s = await scene(cluster);
    const operator = await s.run(defineController({ for: Pod, reconcile() {} }));
    await s.admin.create(Pod, { metadata: s.ref(), spec: { containers: [{ name: "c", image: "i" }] } });
    await operator.settle();
    expect([operator.passes().length, operator.writes().length]).toEqual([1, 0]);
  });
});

describe("a bad object hurts only itself", () => {
  test("a throw stores the draft, gives Ready=False and one Warning event, and is retried", async () => {
    const s = await scene(cluster);
    let failures = 0;
    const operator = await s.run(
      defineController({
        for: Widget,
        reconcile({ spec }, ctx) {
          ctx.status.note = "before the throw";
          if (spec.value === "bad") throw new Error(`boom${"!".repeat(failures++ >= 0 ? 50_000 : 0)}`);
        },
      }),
    );
    await s.create({ value: "bad" });
    await s.create({}, "good");
    await expect.poll(() => failures).toBeGreaterThan(3);
    await operator.settle({ ignoreRetries: true });
    expect((await s.get())?.status?.note).toBe("before the throw");
    expect(await s.ready()).toMatchObject({
      status: "False",
      reason: "ReconcileError",
      message: expect.stringMatching(/^boom!{993}\.\.\.$/),
    });
    expect(await s.ready("good")).toMatchObject({ status: "True" });
    await expect
      .poll(async () => (await s.events()).map(({ type, series }) => [type, series !== undefined]))
      .toEqual([["Warning", true]]);
    expect(operator.logs.find(({ level }) => level === "error")?.stack).toContain("status.test.ts");
  });

  test("a TerminalError, or a spec that fails the schema, waits for the next change", async () => {
    const s = await scene(cluster);
    const operator = await s.run(
      defineController({
        for: Widget,
        reconcile({ spec }) {
          if (spec.value) throw new TerminalError("hopeless");
        },
      }),
    );
    await s.create({ value: "terminal" });
    await s.create({ value: "invalid" }, "b");
    await operator.settle();
    expect(operator.passes()).toHaveLength(2);
    expect(await s.ready("b")).toMatchObject({
      status: "False",
      reason: "InvalidSpec",
      message: "spec.value: is not allowed",
    });
    expect(await s.events()).toHaveLength(2);
    await s.edit({ value: null });
    await operator.settle();
    expect(await s.ready()).toMatchObject({ status: "True" });
  });

  test("a draft that the server refuses still gives Ready=False", async () => {
    const s = await scene(cluster);
    await s.run(defineController({ for: Widget, reconcile: (_, ctx) => void (ctx.status.count = 0.5) }));
    await s.create();
    await expect
      .poll(() => s.ready())
      .toMatchObject({ status: "False", message: expect.stringContaining("status.count") });
  });

  test("a write that was not awaited fails its reconcile, not the process", async () => {
    const s = await scene(cluster);
    await s.run(
      defineController({
        for: Widget,
        owns: [ConfigMap],
        reconcile: (_, ctx) => void ctx.apply(ConfigMap, { metadata: { name: "Not_Valid" } }),
      }),
    );
    await s.create();
    await expect
      .poll(() => s.ready())
      .toMatchObject({ status: "False", message: expect.stringContaining("metadata.name") });
  });

  test("a reconciler cannot corrupt the cache", async () => {
    const s = await scene(cluster);
    const seen: unknown[] = [];
    await s.run(
      defineController({
        for: Widget,
        reconcile({ metadata }) {
          seen.push(metadata.labels?.a);
          if (metadata.labels) metadata.labels.a = "corrupt";
        },
      }),
    );
    await s.create({}, "a", { labels: { a: "1" } });
    await expect.poll(() => seen.length).toBeGreaterThan(2);
    expect(new Set(seen)).toEqual(new Set(["1"]));
  });

  test("values of Secrets read or written, and redacted ones, reach no log, status or event", async () => {
    const s = await scene(cluster);
    const secrets = ["read/pass word", "written-password", "pin7"];
    await s.admin.create(Secret, { metadata: s.ref("source"), stringData: { password: "read/pass word" } });
    const operator = await s.run(
      defineController({
        for: Widget,
        reads: [Secret],
        owns: [Secret],
        async reconcile(_, ctx) {
          const source = await ctx.get(Secret, "source");
          const written = await ctx.apply(Secret, {
            metadata: { name: "a" },
            stringData: { p: "written-password" },
          });
          ctx.redact("pin7");
          const text = `leak ${secrets.join(" ")} ${encodeURIComponent("read/pass word")} ${JSON.stringify(source?.data)}`;
          ctx.log.info(text, { source, written, error: new Error(text) });
          ctx.event({ reason: "Leak", message: text });
          ctx.setCondition({ type: "Leak", status: true, reason: "Leak", message: text });
          throw new TerminalError("outer", { cause: new Error(text) });
        },
      }),
    );
    await s.create();
    await operator.settle();
    const output = [operator.logs, (await s.get())?.status, await s.events()].map((part) =>
      JSON.stringify(part),
    );
    for (const text of output) {
      expect(text).toContain("leak [redacted]");
      for (const secret of secrets) {
        for (const spelling of [secret, btoa(secret), encodeURIComponent(secret)])
          expect(text).not.toContain(spelling);
      }
    }
  });
});

describe("one reconcile per object at a time", () => {
  test("objects run together, one object never twice, and its last change is not lost", async () => {
    const s = await scene(cluster);
    const release = Promise.withResolvers<void>();
    const running: string[] = [];
    const operator = await s.run(
      defineController({
        for: Widget,
        async reconcile({ metadata, spec }, ctx) {
          running.push(metadata.name);
          await release.promise;
          ctx.status.note = spec.value;
        },
      }),
    );
    await s.create();
    for (const value of ["1", "2", "3"]) await s.edit({ value });
    await s.create({}, "b");
    await expect.poll(() => running).toEqual(["a", "b"]);
    release.resolve();
    await operator.settle();
    expect((await s.get())?.status?.note).toBe("3");
  });

  test("a change overtakes the start-up backlog", async () => {
    const s = await scene(cluster);
    for (let i = 0; i < 10; i++) await s.create({}, `old-${i}`);
    const release = Promise.withResolvers<void>();
    const blocked = defineController({ for: Widget, workers: 1, reconcile: () => release.promise });
    const witness = defineController({ name: "witness", for: Widget, reconcile() {} });
    const operator = await s.run([blocked, witness]);
    const order = (name: string) =>
      operator
        .passes()
        .filter(({ controller }) => controller === name)
        .map(({ object }) => object);
    await s.create({}, "urgent");
    await expect.poll(() => order("witness")).toContain(`${s.namespace}/urgent`);
    release.resolve();
    await operator.settle();
    expect(order("widget")[1]).toBe(`${s.namespace}/urgent`);
  });

  test("past its time limit a reconcile is told, loses its worker and its writes, and is reported", async () => {
    const s = await scene(cluster);
    const release = Promise.withResolvers<void>();
    const late: unknown[] = [];
    let calls = 0;
    const operator = await s.run(
      defineController({
        for: Widget,
        owns: [ConfigMap],
        workers: 1,
        timeout: "1s",
        async reconcile({ metadata }, ctx) {
          if (metadata.name !== "a" || calls++ > 0) return;
          await release.promise;
          late.push(ctx.signal.aborted);
          await ctx.apply(ConfigMap, { metadata: { name: "late" } }).catch((error) => late.push(error.name));
          await ctx.client
            .create(ConfigMap, { metadata: s.ref("late") })
            .catch((error) => late.push(error.name));
        },
      }),
    );
    await s.create();
    await s.create({}, "b");
    await expect.poll(() => s.ready("b")).toMatchObject({ status: "True" });
    await expect.poll(() => s.ready()).toMatchObject({ status: "False", reason: "Timeout" });
    await expect.poll(() => operator.manager.problem).toContain(`${s.namespace}/a`);
    expect(calls).toBe(1);
    release.resolve();
    await operator.settle();
    expect(late).toEqual([true, "TimeLimitError", "TimeLimitError"]);
    expect(await s.ready()).toMatchObject({ status: "True" });
    expect(operator.manager.problem).toBeUndefined();
  });
});
