import type { Contestant, PeerName } from "./peers.ts";
import type { Samples } from "./samples.ts";

export interface Plan {
  runs: number;
  samples: Samples;
  /** How many objects call `ctx.list`. */
  readers: number;
  /** Whether client-node and kopf take part. */
  slowPeers: boolean;
  /** How many Greetings a leader hands over. */
  handedOver: number;
  /** The size of the largest restart. */
  largest: number;
  /** How many objects wait on I/O under sharded replicas. */
  calls: number;
  /** How many WebApps there are. */
  webapps: number;
}

export const RIVALS: readonly PeerName[] = ["keelson", "controller-runtime"];
export const WITH_FLOOR: readonly PeerName[] = [...RIVALS, "bare Node"];
const MIB = 2 ** 20;

/** Each peer in turn, and in the other order next time, so that drift in the machine's speed hits all alike. */
export function* interleave(runs: number, peers: readonly PeerName[]): Iterable<PeerName> {
  for (let run = 0; run < runs; run++) yield* run % 2 === 0 ? peers : peers.toReversed();
}

export async function costOf(contestant: Contestant): Promise<Record<string, number>> {
  return { "CPU s": await contestant.cpuSeconds(), "peak MiB": (await contestant.peakMemory()) / MIB };
}

/** Scraping costs CPU, so it is done only when the process has gone quiet. */
export async function whenReconciled(contestant: Contestant, count: number): Promise<void> {
  do await contestant.whenIdle(500);
  while ((await contestant.reconciles()) < count);
}
