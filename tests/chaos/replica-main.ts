// One replica. It runs the manager itself, since the command line has no flags for a Lease's timing.
import { createClient } from "@keelson/client";
import { createLogger } from "@keelson/operator";
import { Manager } from "@keelson/runtime";
import { operator } from "./operator.ts";
import type { ReplicaSettings, Vitals } from "./replica.ts";

const { connection, leaderElection } = JSON.parse(process.env.REPLICA_SETTINGS ?? "") as ReplicaSettings;
const logger = createLogger({ logFormat: "json" });
const client = createClient(connection, { fieldManager: operator.name, logger });
const manager = new Manager({ ...operator, client, logger, leaderElection });

process.on("message", () => {
  if (!globalThis.gc) throw new Error("Start a replica with --expose-gc");
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send?.({ isLeader: manager.isLeader, retained: heapUsed + external, rss } satisfies Vitals);
});

await manager.run(new AbortController().signal);
