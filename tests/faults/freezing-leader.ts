import { type Connection, createClient } from "@keelson/client";
import { ConfigMap } from "@keelson/core";
import { createLogger, defineController, defineResource } from "@keelson/operator";
import { type LeaderElection, Manager } from "@keelson/runtime";
import { z } from "zod";

const { connection, leaderElection } = JSON.parse(process.env.SETTINGS ?? "") as {
  connection: Connection;
  leaderElection: LeaderElection;
};

const Widget = defineResource({
  group: "test.keelson.dev",
  version: "v1",
  kind: "Widget",
  spec: z.object({}),
  status: z.object({}),
});

/** Freezes just before its writes, so that on thawing they come ahead of any overdue timer. */
const widgets = defineController({
  for: Widget,
  owns: [ConfigMap],
  async reconcile(_, ctx) {
    console.log("Freezing");
    process.kill(process.pid, "SIGSTOP");
    const writes = Array.from({ length: 20 }, (_, index) =>
      ctx.apply(ConfigMap, { metadata: { name: `late-${index}` } }),
    );
    await Promise.all(writes);
  },
});

await new Manager({
  name: "widgets",
  client: createClient(connection),
  controllers: [widgets],
  watchNamespaces: [leaderElection.namespace],
  leaderElection,
  logger: createLogger({ logFormat: "json" }),
}).run(new AbortController().signal);
