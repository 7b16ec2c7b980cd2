// Strings rather than files, so that they survive bundling.

export function resourceModule(group: string): string {
  return `import { defineResource } from "keelson/operator";
import { z } from "zod";

export const Greeting = defineResource({
  group: "${group}",
  version: "v1",
  kind: "Greeting",
  spec: z.object({ name: z.string() }),
  status: z.object({ configMap: z.string().optional() }),
});
`;
}

export const CONTROLLER = `import { ConfigMap, defineController } from "keelson/operator";
import { Greeting } from "./greeting.ts";

export const greetings = defineController({
  for: Greeting,
  owns: [ConfigMap],
  async reconcile({ metadata, spec }, ctx) {
    const message = \`Hello, \${spec.name}!\`;
    await ctx.apply(ConfigMap, { metadata: { name: metadata.name }, data: { message } });
    ctx.status.configMap = metadata.name;
  },
});
`;

export function operatorModule(name: string): string {
  return `import { defineOperator } from "keelson/operator";
import { greetings } from "./controller.ts";

export const operator = defineOperator({ name: "${name}", controllers: [greetings] });
`;
}

export const MAIN = `import { runOperator } from "keelson/operator";
import { operator } from "./operator.ts";

await runOperator(operator);
`;

export const CONTROLLER_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { ConfigMap } from "keelson/operator";
import { reconcileOnce } from "keelson/testing";
import { greetings } from "../src/controller.ts";

test("writes the greeting to a ConfigMap", async () => {
  const outcome = await reconcileOnce(greetings, {
    object: { metadata: { name: "ada" }, spec: { name: "Ada" } },
  });

  assert.equal(outcome.error, undefined);
  assert.equal(outcome.writesOf(ConfigMap)[0]?.object?.data?.message, "Hello, Ada!");
  assert.equal(outcome.status?.configMap, "ada");
});
`;

export const EXPLORER_TEST = `import assert from "node:assert/strict";
import { after, test } from "node:test";
import { explore, exploreEdits, formatEditReport, formatReport, startTestCluster } from "keelson/testing";
import { Greeting } from "../src/greeting.ts";
import { operator } from "../src/operator.ts";

const cluster = await startTestCluster({ operators: [operator] });
after(() => cluster.stop());

test("ends in the same state after any crash, lost response or stale cache", async () => {
  const report = await explore({
    cluster,
    operator,
    steps: [
      ({ client, namespace }) =>
        client.create(Greeting, { metadata: { name: "ada", namespace }, spec: { name: "Ada" } }),
      ({ client, namespace }) => client.delete(Greeting, { name: "ada", namespace }),
    ],
  });

  assert.equal(report.failures.length, 0, formatReport(report));
});

// A failure prints a test that uses these options. Paste it below.
const options = { cluster, operator, kind: Greeting, from: { metadata: { name: "ada" }, spec: { name: "Ada" } } };

test("ends in the same state whether a spec is created or reached by an edit", async () => {
  const report = await exploreEdits(options);

  assert.equal(report.failures.length, 0, formatEditReport(report));
});
`;
