import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ConfigMap, defineController } from "@keelson/operator";
import { explore, startTestCluster, type Step } from "@keelson/testing";

const marker = defineController({
  for: ConfigMap,
  writes: [ConfigMap],
  reconcile: async ({ metadata }, ctx) =>
    void (await ctx.patch(ConfigMap, metadata, { data: { seen: "yes" } })),
});
const operator = { name: "marker", controllers: [marker] };
const cluster = await startTestCluster({ operators: [operator] });
after(() => cluster.stop());

const create: Step = (t) => t.client.create(ConfigMap, { metadata: { name: "a", namespace: t.namespace } });

void test("the test cluster", () =>
  cluster.run(operator, async (t) => {
    await create(t);
    await t.settle();
    assert.equal((await t.client.get(ConfigMap, { name: "a", namespace: t.namespace }))?.data?.seen, "yes");
  }));

void test("the explorer", async () => {
  const report = await explore({ cluster, operator, steps: [create], pairs: 0 });
  assert.deepEqual([report.failures, report.explored.length], [[], 7]);
});
