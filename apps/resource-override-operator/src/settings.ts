import { createHash } from "node:crypto";
import type { ObjectOf } from "@keelson/operator";
import type { ClusterResourceOverride, Settings } from "./resource.ts";

export type Override = ObjectOf<typeof ClusterResourceOverride>;

const CEILINGS = [
  ["memoryRequestToLimitPercent", 100],
  ["limitCPUToMemoryPercent", Infinity],
  ["cpuRequestToLimitPercent", 100],
  ["cpuRequestToRequestPercent", 100],
] as const;

/** Every field, in a fixed order, so that equal settings have equal hashes. */
export function settingsOf({ spec }: Pick<Override, "spec">): Required<Settings> {
  const given = spec.podResourceOverride.spec ?? {};
  return {
    memoryRequestToLimitPercent: given.memoryRequestToLimitPercent ?? 0,
    // A webhook reads the object unparsed, where this may be a bigint.
    limitCPUToMemoryPercent: Math.min(Number(given.limitCPUToMemoryPercent ?? 0), Number.MAX_SAFE_INTEGER),
    cpuRequestToLimitPercent: given.cpuRequestToLimitPercent ?? 0,
    cpuRequestToRequestPercent: given.cpuRequestToRequestPercent ?? 0,
    forceSelinuxRelabel: given.forceSelinuxRelabel ?? false,
  };
}

export function problemsOf(override: Override): string[] {
  const settings = settingsOf(override);
  return CEILINGS.flatMap(([field, ceiling]) => {
    const value = settings[field];
    if (Number.isInteger(value) && value >= 0 && value <= ceiling) return [];
    return `${field} must be a whole number ${ceiling === Infinity ? "of 0 or more" : `from 0 to ${ceiling}`}`;
  });
}

/** The spec's settings or, while those are invalid, the last valid ones, if there were any. */
export function settingsInForce(override: Override): Settings | undefined {
  return problemsOf(override).length === 0 ? settingsOf(override) : override.status?.lastValidSettings;
}

export function hashOf(settings: Required<Settings>): string {
  return createHash("sha256").update(JSON.stringify(settings)).digest("hex");
}
