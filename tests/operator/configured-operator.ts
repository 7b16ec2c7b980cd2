import { ConfigMap, Counter, defineController, defineResource, runOperator } from "@keelson/operator";
import { z } from "zod";

const Memo = defineResource({ group: "test.keelson.dev", version: "v1", kind: "Memo", spec: z.object({}) });

/** Careless on purpose: it drops a promise. */
const memos = defineController({
  for: Memo,
  owns: [ConfigMap],
  async reconcile({ metadata }, ctx, { settings, written }: { settings: object; written: Counter }) {
    void Promise.reject(new RangeError("hunter2\n    at hunter2"));
    await ctx.apply(ConfigMap, {
      metadata: { name: metadata.name },
      data: { settings: JSON.stringify(settings) },
    });
    written.inc();
  },
});

await runOperator({
  name: "memos",
  controllers: [memos],
  config: z.object({
    apiURL: z.url().describe("the memo service"),
    pageSize: z.int().min(10).default(50),
    noCache: z.boolean().default(false),
    mode: z.enum(["fast", "safe"]).default("safe"),
    regions: z.array(z.string()).optional(),
  }),
  setup(settings, { metrics, log, signal }) {
    log.info("Setting up");
    const timer = setInterval(() => {}, 1000);
    signal.addEventListener("abort", () => clearInterval(timer));
    return {
      settings,
      written: new Counter({ name: "memos_written_total", help: "Memos", registers: [metrics] }),
      pool: { [Symbol.asyncDispose]: async () => log.info("Disposed", { aborted: signal.aborted }) },
    };
  },
});
