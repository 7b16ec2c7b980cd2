import { setTimeout as sleep } from "node:timers/promises";
import { ConfigMap } from "@keelson/core";
import { times } from "../times.ts";
import { Arena, Greeting, isReady, NAMESPACE } from "./arena.ts";
import { handOver } from "./hand-over.ts";
import { lists } from "./lists.ts";
import { costOf, interleave, type Plan, RIVALS, whenReconciled, WITH_FLOOR } from "./measuring.ts";
import type { PeerName } from "./peers.ts";
import { percentile } from "./samples.ts";
import { shardMemory, shardThroughput } from "./shards.ts";
import { webapps } from "./webapps.ts";

const SLOW_PEERS: readonly PeerName[] = ["client-node", "kopf"];
const EDITS_PER_SECOND = 50;
const EDITS = 1000;

/** Adds Greetings, and has Keelson converge them. controller-runtime accepts that state as its own. */
async function grow(arena: Arena, from: number, to: number): Promise<void> {
  await arena.greet(from, to);
  const { done } = await arena.watchReady(to - from);
  await using keelson = await arena.start("keelson");
  await keelson.until(done);
}

async function converge({ runs, samples, slowPeers }: Plan): Promise<void> {
  for (const peer of interleave(runs, [...WITH_FLOOR, ...(slowPeers ? SLOW_PEERS : [])])) {
    await using arena = await Arena.open();
    await arena.greet(0, 2000);
    const before = arena.writes();
    const { done } = await arena.watchReady(2000);
    const since = performance.now();
    {
      await using contestant = await arena.start(peer);
      await contestant.until(done);
      const wall = (performance.now() - since) / 1000;
      await contestant.whenIdle(300);
      samples.add("Converge 2,000", peer, {
        ...(await costOf(contestant)),
        "wall s": wall,
        writes: arena.writes() - before,
      });
    }
    await arena.audit(2000);
  }
}

async function editLatencies(arena: Arena, round: number): Promise<number[]> {
  const sent = new Map<string, number>();
  const latencies: number[] = [];
  const { done } = await arena.watchUntil(ConfigMap, ({ metadata }) => {
    latencies.push(performance.now() - (sent.get(metadata.name) ?? Number.NaN));
    return latencies.length === EDITS;
  });
  const ready = await arena.watchReady(EDITS);
  const since = performance.now();
  const patches: Promise<unknown>[] = [];
  for (let index = 0; index < EDITS; index++) {
    await sleep(Math.max(0, since + (index * 1000) / EDITS_PER_SECOND - performance.now()));
    const ref = { name: `g${index * 7}`, namespace: NAMESPACE };
    sent.set(ref.name, performance.now());
    patches.push(
      arena.client.patch(Greeting, ref, { type: "merge", body: { spec: { name: `Round ${round}` } } }),
    );
  }
  await Promise.all([...patches, done, ready.done]);
  return latencies;
}

/** Restarts over `count` converged Greetings, and one more that was created while the operator was down. */
async function restartOnce(
  arena: Arena,
  peer: PeerName,
  count: number,
  then: (cost: Record<string, number>) => Promise<void> | void,
): Promise<void> {
  const late = { name: "late", namespace: NAMESPACE };
  await arena.client.create(Greeting, { metadata: late, spec: { name: "Late" } });
  const before = arena.writes();
  const { done } = await arena.watchUntil(
    Greeting,
    (each) => each.metadata.name === late.name && isReady(each),
  );
  const since = performance.now();
  {
    await using contestant = await arena.start(peer);
    await contestant.until(done);
    const ready = (performance.now() - since) / 1000;
    await (peer === "bare Node" ? contestant.whenIdle(500) : whenReconciled(contestant, count));
    await then({
      ...(await costOf(contestant)),
      "new one Ready s": ready,
      "other writes": arena.writes() - before - 2,
    });
  }
  await arena.audit(count + 1);
  for (const kind of [Greeting, ConfigMap]) await arena.client.delete(kind, late);
}

async function shard(arena: Arena, { runs, samples }: Plan): Promise<void> {
  for (let run = 0; run <= runs; run++) {
    await using first = await arena.start("keelson", ["--selector=shard=0"]);
    await using second = await arena.start("keelson", ["--selector=shard=1"]);
    for (const contestant of [first, second]) await whenReconciled(contestant, 5000);
    const firstKeys = new Set(first.reconciledKeys());
    const byBoth = second.reconciledKeys().filter((key) => firstKeys.has(key)).length;
    if (byBoth > 0) throw new Error(`Both deployments reconciled ${byBoth} Greetings`);
    // The first start moves each child to its deployment.
    if (run === 0) continue;
    for (const contestant of [first, second]) {
      samples.add("Restart, each of two deployments of 10,000", "keelson", {
        ...(await costOf(contestant)),
        reconciles: await contestant.reconciles(),
        Greetings: new Set(contestant.reconciledKeys()).size,
      });
    }
  }
  await arena.audit(10_000);
}

async function restarts(arena: Arena, { runs, samples }: Plan): Promise<void> {
  await grow(arena, 0, 10_000);
  for (const peer of interleave(runs, WITH_FLOOR)) {
    await restartOnce(arena, peer, 10_000, (cost) =>
      samples.add(`Restart over 10,000, etcd ${arena.etcdVersion}`, peer, cost),
    );
  }
}

async function edits(arena: Arena, { runs, samples }: Plan): Promise<void> {
  let round = 0;
  for (const peer of interleave(runs, RIVALS)) {
    await restartOnce(arena, peer, 10_000, async () => {
      const latencies = await editLatencies(arena, round++);
      samples.add("50 edits a second over 10,000", peer, {
        "p50 ms": percentile(latencies, 0.5),
        "p99 ms": percentile(latencies, 0.99),
      });
    });
  }
}

/** In this order, since a peer's edits take over fields that Keelson claims back when it next starts. */
async function restart(plan: Plan): Promise<void> {
  await using arena = await Arena.open();
  await restarts(arena, plan);
  await edits(arena, plan);
  await shard(arena, plan);
}

async function restartOnCurrentEtcd(plan: Plan): Promise<void> {
  await using arena = await Arena.open({ currentEtcd: true });
  await restarts(arena, plan);
}

async function unrelated({ runs, samples }: Plan): Promise<void> {
  await using arena = await Arena.open();
  const data = { body: "x".repeat(20_000) };
  await times(10_000, (index) =>
    arena.client.create(ConfigMap, { metadata: { name: `other-${index}`, namespace: "kube-public" }, data }),
  );
  for (const peer of interleave(runs, [...RIVALS, "controller-runtime, label-filtered"])) {
    await arena.greet(0, 100);
    const { done } = await arena.watchReady(100);
    {
      await using contestant = await arena.start(peer);
      await contestant.until(done);
      samples.add("100 among 10,000 other ConfigMaps", peer, await costOf(contestant));
    }
    await arena.audit(100);
    await arena.clear();
  }
}

async function scale({ runs, samples, largest }: Plan): Promise<void> {
  await using arena = await Arena.open();
  await grow(arena, 0, largest);
  for (const peer of interleave(runs, RIVALS)) {
    await restartOnce(arena, peer, largest, (cost) =>
      samples.add(`Restart over ${largest.toLocaleString("en")}, etcd ${arena.etcdVersion}`, peer, cost),
    );
  }
}

export const WORKLOADS: Record<string, (plan: Plan) => Promise<void>> = {
  converge,
  restart,
  "current-etcd": restartOnCurrentEtcd,
  unrelated,
  lists,
  "hand-over": handOver,
  scale,
  "shard-throughput": shardThroughput,
  "shard-memory": shardMemory,
  webapps,
};
