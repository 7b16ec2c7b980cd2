import { ConfigMap, defineController, defineResource, runOperator } from "@keelson/operator";
import { once } from "node:events";
import { z } from "zod";

const Chore = defineResource({ group: "test.keelson.dev", version: "v1", kind: "Chore", spec: z.object({}) });

/** Each reconcile lasts until the process gets SIGUSR2. */
const chores = defineController({
  for: Chore,
  owns: [ConfigMap],
  async reconcile({ metadata }, ctx) {
    const released = once(process, "SIGUSR2");
    process.prependOnceListener("SIGTERM", () => console.log("Got SIGTERM"));
    ctx.log.info(`Holding ${metadata.name}`);
    await released;
    await ctx.apply(ConfigMap, { metadata: { name: metadata.name } });
  },
});

await runOperator({
  name: process.env.OPERATOR_NAME ?? "slow-operator",
  version: "1.2.3",
  controllers: [chores],
});
