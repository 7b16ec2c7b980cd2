import {
  ConfigMap,
  defineController,
  defineMutatingWebhook,
  defineValidatingWebhook,
  deny,
  Namespace,
  requeueAfter,
  ResourceQuota,
  Secret,
  TerminalError,
} from "@keelson/operator";
import {
  explore,
  exploreEdits,
  formatEditReport,
  formatReport,
  startTestCluster,
  type Step,
} from "@keelson/testing";
import { afterAll, describe, expect, test } from "vitest";
import { loadHello } from "../support/hello.ts";

const { operator, Greeting } = await loadHello();
const cluster = await startTestCluster({ operators: [operator] });
afterAll(() => cluster.stop());

const create: Step = (t) =>
  t.client.create(Greeting, { metadata: { name: "a", namespace: t.namespace }, spec: { name: "Ada" } });
const edit: Step = (t) =>
  t.client.patch(
    Greeting,
    { name: "a", namespace: t.namespace },
    { type: "merge", body: { spec: { name: "Grace" } } },
  );
const remove: Step = (t) => t.client.delete(Greeting, { name: "a", namespace: t.namespace });

test("hello-operator survives every perturbation of create, edit and delete", async ({ annotate }) => {
  const report = await explore({ cluster, operator, steps: [create, edit, remove] });
  await annotate(formatReport(report));
  expect(report.failures).toEqual([]);
  // A race may keep a run from the point of its second fault.
  expect(report.notExplored.filter(({ perturbation }) => !perturbation.includes(" + "))).toEqual([]);
  expect(new Set(report.explored.map((id) => id.split(" ")[0])).size).toBe(12);
  expect(report.explored).toContainEqual(expect.stringContaining(" + "));
});

describe("the explorer", () => {
  test("reports a broken invariant of the clean run, and explores nothing", async () => {
    const report = await explore({ cluster, operator, steps: [create], invariants: { never: () => false } });
    expect(report).toMatchObject({ failures: [{ perturbation: "none", cause: "invariant" }], explored: [] });
  });

  test("finds what depends on a webhook that is ignored while it is down", async () => {
    const webhook = defineMutatingWebhook({
      name: "optional.example.com",
      for: Greeting,
      failurePolicy: "Ignore",
      mutate: ({ spec }) => void Object.assign(spec as object, { name: "Everyone" }),
    });
    const report = await explore({
      cluster,
      operator: { ...operator, name: "optional", webhooks: [webhook] },
      steps: [create],
      only: "webhook-down own, step 1",
    });
    expect(report.masked).toEqual([]);
    expect(report.failures[0]?.differences, formatReport(report)).toContainEqual(
      expect.objectContaining({
        path: ".data.message",
        expected: '"Hello, Everyone!"',
        actual: '"Hello, Ada!"',
      }),
    );
  });

  test("finds a reconciler that an edited annotation stops", async () => {
    const trusting = defineController({
      for: Greeting,
      owns: [ConfigMap],
      async reconcile(_, ctx) {
        JSON.parse((await ctx.get(ConfigMap, "a"))?.metadata.annotations?.note ?? "{}");
        await ctx.apply(ConfigMap, { metadata: { name: "a", annotations: { note: "{}" } } });
      },
    });
    const only = "edit-metadata ConfigMap a, step 1";
    const report = await explore({
      cluster,
      operator: { name: "trusting", controllers: [trusting] },
      steps: [create],
      only,
    });
    expect(report.failures).toMatchObject([{ perturbation: only, cause: "end state" }]);
  });

  test("restores around a Namespace that a step made", async () => {
    const addNamespace: Step = (t) =>
      t.client.create(Namespace, { metadata: { name: `${t.namespace}-more` } });
    const only = "restore step 2";
    const report = await explore({ cluster, operator, steps: [addNamespace, create], only });
    expect(report).toMatchObject({ failures: [], explored: [only] });
  });

  test("lets quietTime pass for a poller that writes at every look", async () => {
    const poller = defineController({
      for: Greeting,
      owns: [ConfigMap],
      async reconcile({ metadata }, ctx) {
        const isOver = ctx.now() - Date.parse(metadata.creationTimestamp ?? "") > 3_600_000;
        const checked = isOver ? "for the last time" : `${Math.floor(ctx.now() / 60_000)}`;
        await ctx.apply(ConfigMap, { metadata: { name: "a" }, data: { checked } });
        return isOver ? undefined : requeueAfter("1m");
      },
    });
    const isOver: Step = async ({ client, namespace }) =>
      (await client.get(ConfigMap, { namespace, name: "a" }))?.data?.checked === "for the last time";
    const report = await explore({
      cluster,
      operator: { name: "poller", controllers: [poller] },
      steps: [create],
      invariants: { isOver },
      quietTime: "2h",
      only: "none",
    });
    expect(report.failures).toEqual([]);
  });

  test("masks what differs between clean runs, survives a poller, and says what the budget left out", async () => {
    const random = defineController({
      for: Greeting,
      owns: [ConfigMap],
      async reconcile(_, ctx) {
        await ctx.ensure(ConfigMap, { metadata: { name: "a" }, data: { token: `${Math.random()}` } });
        return requeueAfter("1h");
      },
    });
    const report = await explore({
      cluster,
      operator: { name: "random", controllers: [random] },
      steps: [create],
      budget: { runs: 2 },
    });
    expect(report).toMatchObject({ failures: [], masked: ["ConfigMap a .data.token"] });
    expect(report.explored).toHaveLength(2);
    expect(report.notExplored).toContainEqual({ perturbation: expect.any(String), why: "over budget" });
  });
});

describe("generated edits", () => {
  const options = { cluster, operator, kind: Greeting, from: { spec: { name: "Ada" } } };
  const toGrace = { ...options, values: { "spec.name": ["Grace"] }, exclude: ["spec.salutationFrom"] };
  const nameOf = (greeting: { spec?: unknown }) => (greeting.spec as { name: string }).name;

  test("hello-operator passes them all", async ({ annotate }) => {
    const report = await exploreEdits(options);
    await annotate(formatEditReport(report));
    expect(report).toMatchObject({
      failures: [],
      notExplored: [],
      covered: ["spec.name", "spec.salutationFrom"],
      noEffect: ["spec.salutationFrom"],
    });
  });

  test("an ensured value, a copy of it and a random one raise no alarm", async () => {
    const once = defineController({
      for: Greeting,
      owns: [Secret, ConfigMap],
      async reconcile(greeting, ctx) {
        const stringData = { first: nameOf(greeting), token: `${Math.random()}` };
        const { data } = await ctx.ensure(Secret, { metadata: { name: "a" }, stringData });
        await ctx.apply(ConfigMap, { metadata: { name: "a" }, data });
      },
    });
    const report = await exploreEdits({ ...toGrace, operator: { name: "once", controllers: [once] } });
    expect(report).toMatchObject({ failures: [], explored: ['spec.name: "Ada" -> "Grace"'] });
    expect(report.masked).toContain("Secret a .data.token");
  });

  test("neither does an immutable field or a TerminalError, and a refused spec is no finding", async () => {
    const strict = defineController({
      for: Greeting,
      owns: [ConfigMap],
      async reconcile(greeting, ctx) {
        const name = nameOf(greeting);
        if (name === "Nobody") throw new TerminalError("Nobody cannot be greeted");
        await ctx.apply(ConfigMap, { metadata: { name: "a" }, immutable: true, data: { name } });
      },
    });
    const report = await exploreEdits({
      ...toGrace,
      operator: { name: "strict", controllers: [strict] },
      values: { "spec.name": ["Grace", "Nobody", 7] },
    });
    expect(report, formatEditReport(report)).toMatchObject({
      failures: [],
      explored: { length: 2 },
      turnedDown: ["spec.name"],
      notExplored: [{ edit: 'spec.name: "Ada" -> 7', why: "the server refuses it" }],
    });
  });

  test("a child that outlives its parent is a failure of the sample, unless it is ignored", async () => {
    const keeper = defineController({
      for: Greeting,
      owns: [ConfigMap],
      async reconcile({ metadata: { namespace } }, ctx) {
        await ctx.client.apply(
          ConfigMap,
          { metadata: { name: "kept", namespace } },
          { fieldManager: "keeper" },
        );
      },
    });
    const call = { ...toGrace, operator: { name: "keeper", controllers: [keeper] } };
    expect(await exploreEdits(call)).toMatchObject({
      failures: [{ edit: "none", cause: "cleanup", differences: [{ object: "ConfigMap kept" }] }],
      notCovered: ["spec.name"],
    });
    const report = await exploreEdits({ ...call, ignore: ({ object }) => object === "ConfigMap kept" });
    expect(report.failures).toEqual([]);
  });

  test("a write that the operator's roles do not allow is unsound", async () => {
    const careless = defineController({
      for: Greeting,
      async reconcile({ metadata: { namespace } }, ctx) {
        await ctx.client.create(ConfigMap, { metadata: { name: "a", namespace } });
      },
    });
    const report = await exploreEdits({
      ...toGrace,
      operator: { name: "careless", controllers: [careless] },
    });
    expect(report.failures).toMatchObject([
      { cause: "soundness", message: expect.stringMatching(/refuses/) },
    ]);
  });

  test("so is a child with a quantity that the server cannot parse", async () => {
    const sloppy = defineController({
      for: Greeting,
      owns: [ResourceQuota],
      async reconcile(greeting, ctx) {
        const hard = { "requests.storage": nameOf(greeting) === "Ada" ? "1Gi" : "1GB" };
        await ctx.apply(ResourceQuota, { metadata: { name: "a" }, spec: { hard } });
      },
    });
    const report = await exploreEdits({ ...toGrace, operator: { name: "sloppy", controllers: [sloppy] } });
    expect(report.failures, formatEditReport(report)).toMatchObject([{ cause: "soundness" }]);
  });

  test("a spec under which the operator never settles is unsound", async () => {
    const restless = defineController({
      for: Greeting,
      owns: [ConfigMap],
      async reconcile(_, ctx) {
        const count = Number((await ctx.get(ConfigMap, "a"))?.data?.count ?? 0);
        const data = { count: `${count + 1}` };
        await ctx.apply(ConfigMap, { metadata: { name: "a" }, data });
        return requeueAfter("1ms");
      },
    });
    const call = {
      ...toGrace,
      operator: { name: "restless", controllers: [restless] },
      timeout: "1s" as const,
    };
    const report = await exploreEdits(call);
    expect(report.failures).toMatchObject([
      { cause: "soundness", message: expect.stringMatching(/^The operator d(id|oes) not/) },
    ]);
  });

  test("a sample that the operator turns down is an error, since every edit would pass", async () => {
    const refuser = defineController({
      for: Greeting,
      reconcile: () => Promise.reject(new TerminalError("No")),
    });
    const report = exploreEdits({ ...toGrace, operator: { name: "refuser", controllers: [refuser] } });
    await expect(report).rejects.toThrow(/turns the sample down/);
  });

  test("webhooks may default, deny and protect, but one that throws is unsound", async () => {
    const webhooks = [
      defineMutatingWebhook({
        name: "default.example.com",
        for: Greeting,
        operations: ["CREATE"],
        mutate: ({ spec }) => void Object.assign(spec as object, { salutationFrom: "usual" }),
      }),
      defineValidatingWebhook({
        name: "check.example.com",
        for: Greeting,
        validate(greeting) {
          if (nameOf(greeting) === "Crash") throw new TypeError("A bug");
          return nameOf(greeting) === "Nobody" ? deny("Nobody is not here") : undefined;
        },
      }),
      defineValidatingWebhook({
        name: "protect.example.com",
        for: Greeting,
        operations: ["DELETE"],
        validate: (greeting) => (nameOf(greeting) === "Grace" ? deny("Grace stays") : undefined),
      }),
    ];
    const report = await exploreEdits({
      ...toGrace,
      operator: { ...operator, name: "admitting", webhooks },
      values: { "spec.name": ["Grace", "Nobody", "Crash"] },
    });
    expect(report, formatEditReport(report)).toMatchObject({
      failures: [
        { cause: "soundness", message: expect.stringMatching(/A bug/), replay: { after: { name: "Crash" } } },
      ],
      explored: expect.arrayContaining(['spec.name: "Ada" -> "Grace"']),
    });
  });

  test("says what is wrong with its options", async () => {
    await expect(exploreEdits({ ...options, exclude: ["spec.nam"] })).rejects.toThrow(
      /"spec.nam" is no field/,
    );
    await expect(exploreEdits({ ...options, values: { "spec.name": [] } })).rejects.toThrow(
      /at least one value/,
    );
    await expect(exploreEdits({ ...options, kind: ConfigMap, from: {} })).rejects.toThrow(/defineResource/);
    await expect(exploreEdits({ ...options, from: { spec: {} } })).rejects.toThrow(/refuses the sample/);
  });
});

describe("the test cluster", () => {
  test("settles after repairs, restarts and garbage collection", () =>
    cluster.run(operator, async (t) => {
      const message = async () => {
        await t.settle();
        return (await t.client.get(ConfigMap, { name: "a", namespace: t.namespace }))?.data?.message;
      };
      await create(t);
      expect(await message()).toBe("Hello, Ada!");
      await t.restart();
      await t.client.delete(ConfigMap, { name: "a", namespace: t.namespace });
      expect(await message()).toBe("Hello, Ada!");
      await remove(t);
      expect(await message()).toBeUndefined();
    }));

  test("time passes on the operator's clock, and runs only what has become due", async () => {
    const ages = new Set<number>();
    const hourly = defineController({
      for: Greeting,
      reconcile({ metadata }, ctx) {
        // In half hours.
        ages.add(Math.floor((ctx.now() - Date.parse(metadata.creationTimestamp ?? "")) / 1_800_000));
        return requeueAfter("1h");
      },
    });
    await cluster.run({ name: "hourly", controllers: [hourly] }, async (t) => {
      await create(t);
      await t.passTime("40m");
      expect([...ages]).toEqual([0]);
      await t.passTime("30m");
      expect([...ages]).toEqual([0, 2]);
      await expect(t.passTime("2400h")).rejects.toThrow(/At most 100 days/);
    });
  });

  test("a failure tells the reconciles and writes that led to it", async () => {
    const failing = cluster.run(operator, async (t) => {
      await create(t);
      await t.settle();
      throw new Error("wrong");
    });
    await expect(failing).rejects.toThrow(
      /wrong[^]*reconcile greeting a [^]*apply ConfigMap a\n +patch Greeting\/status a/,
    );
  });
});
