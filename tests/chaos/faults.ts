import type { Fault, FaultProxy, ProxiedRequest } from "@keelson/testing";
import type { Random } from "./random.ts";

type Injection = (proxy: FaultProxy, random: Random) => Fault | void;

const isWork = ({ resource }: ProxiedRequest) => resource !== "leases";
const isWrite = (request: ProxiedRequest) => isWork(request) && request.method !== "GET";

/** On a slow machine these can outlast a Lease. */
export const OUTAGES: Record<string, Injection> = {
  "refuse connections": (proxy) => proxy.refuseConnections(),
};

/** Each lasts until the caller removes it. None keeps a leader from renewing its Lease. */
export const FAULTS: Record<string, Injection> = {
  "reset connections": (proxy) => proxy.resetConnections(),
  "cut watches": (proxy) => proxy.cutWatches(),
  "delay watches": (proxy, random) => proxy.delayWatches(200 + random.below(1800)),
  "hold one kind's watches": (proxy, random) =>
    proxy.holdWatches({ resource: random.pick(["greetings", "configmaps"]) }),
  "expire watches": (proxy) => {
    const fault = proxy.respond({ verb: "watch" }, { watch: "error", status: 410 }, { times: 3 });
    proxy.cutWatches();
    return fault;
  },
  "reset lists": (proxy) => proxy.reset({ verb: "list" }),
  "reset writes": (proxy) => proxy.reset(isWrite, { times: 20 }),
  "lose responses": (proxy) => proxy.loseResponse(isWrite, { times: 20 }),
  "answer 429": (proxy) => proxy.respond(isWork, { status: 429, retryAfter: 1 }, { times: 20 }),
  "answer 5xx": (proxy, random) =>
    proxy.respond(isWork, { status: random.pick([500, 503, 504]) }, { times: 20 }),
};
