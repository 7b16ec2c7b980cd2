import type { LimitRange, LimitRangeItem, Pod, ResourceRequirements } from "@keelson/operator";
import { expect, test } from "vitest";
import { originalRequestKey } from "./original-request.ts";
import { overrideResources } from "./override.ts";
import type { Settings } from "./resource.ts";

function podWith(resources: ResourceRequirements, annotations?: Record<string, string>): Pod {
  return { metadata: { annotations }, spec: { containers: [{ name: "app", resources }] } };
}

/** Also checks that a second call changes nothing. */
function override(pod: Pod, settings: Settings, ...items: Omit<LimitRangeItem, "type">[]) {
  const ranges = items.map((item): LimitRange => ({ spec: { limits: [{ type: "Container", ...item }] } }));
  overrideResources(pod, settings, ranges);
  const again = structuredClone(pod);
  overrideResources(again, settings, ranges);
  expect(again).toEqual(pod);
  return pod.spec?.containers[0]?.resources;
}

test.each([
  ["3Gi", 50, "1536Mi"],
  ["1073741824", 50, "536M"],
  ["1e9", 50, "500e6"],
  ["100Mi", 29, "29Mi"],
  ["100Mi", 57, "57Mi"],
  ["100Mi", 58, "58Mi"],
  ["200Pi", 50, "100Pi"],
  ["1Mi", 50, "1Mi"],
  ["512Ki", 50, "512Ki"],
])("a memory limit of %s at %i percent requests %s", (memory, memoryRequestToLimitPercent, request) => {
  const result = override(podWith({ limits: { memory } }), { memoryRequestToLimitPercent });
  expect(result).toEqual({ limits: { memory }, requests: { memory: request } });
});

test.each([
  ["1Gi", 100, "1"],
  ["512Mi", 50, "250m"],
  ["1G", 100, "931m"],
  ["1Ki", 1, "1m"],
  ["1Gi", 2 ** 40, "10995116277760m"],
  ["1Ei", Number.MAX_SAFE_INTEGER, "9223372036854775807m"],
  ["0", 100, undefined],
])("a memory limit of %s at %i percent limits CPU to %s", (memory, limitCPUToMemoryPercent, cpu) => {
  expect(override(podWith({ limits: { memory } }), { limitCPUToMemoryPercent })?.limits?.cpu).toBe(cpu);
});

test("29 percent of 100m is 29m", () => {
  const result = override(podWith({ limits: { cpu: "100m" } }), { cpuRequestToLimitPercent: 29 });
  expect(result?.requests).toEqual({ cpu: "29m" });
});

test("a request is capped at a limit that was lowered", () => {
  const pod = podWith({ limits: { cpu: "2", memory: "256Mi" }, requests: { cpu: "2" } });
  expect(override(pod, { limitCPUToMemoryPercent: 100 })?.requests).toEqual({ cpu: "250m" });
});

test("a container with no CPU request keeps the share of its limit", () => {
  const pod = podWith({ limits: { memory: "1Gi" } });
  const settings = {
    limitCPUToMemoryPercent: 100,
    cpuRequestToLimitPercent: 75,
    cpuRequestToRequestPercent: 10,
  };
  expect(override(pod, settings)?.requests).toEqual({ cpu: "750m" });
  expect(pod.metadata?.annotations).toEqual({ [originalRequestKey("app")]: "0" });
});

test.each([
  ["4", "2"],
  ["0", "1"],
  ["-1", "1"],
  ["plenty", "1"],
])("a preset original request of %s gives %s", (saved, cpu) => {
  const pod = podWith({ requests: { cpu: "1" } }, { [originalRequestKey("app")]: saved });
  expect(override(pod, { cpuRequestToRequestPercent: 50 })?.requests).toEqual({ cpu });
});

test("only names over 42 characters are shortened, each to a key of its own", () => {
  expect(originalRequestKey("a".repeat(42))).toMatch(/\/original-cpu-request-a{42}$/);
  const names = [43, 44, 63].map((length) => originalRequestKey("a".repeat(length)).split("/")[1]);
  expect(new Set(names).size).toBe(3);
  expect(names.map((name) => name?.length)).toEqual([63, 63, 63]);
});

test("the tightest bounds hold, in their own spelling", () => {
  const result = override(
    podWith({ limits: { memory: "1Gi" } }),
    { memoryRequestToLimitPercent: 1, limitCPUToMemoryPercent: 800 },
    { min: { memory: "100Mi" }, max: { cpu: "1500m" } },
    { min: { memory: "200M" }, max: { cpu: "4" } },
  );
  expect(result).toEqual({ limits: { memory: "1Gi", cpu: "1500m" }, requests: { memory: "200M" } });
});

test("a request stays within the allowed ratio of its limit", () => {
  const pod = podWith({ limits: { cpu: "1" } });
  const result = override(pod, { cpuRequestToLimitPercent: 1 }, { maxLimitRequestRatio: { cpu: "3" } });
  expect(result?.requests).toEqual({ cpu: "334m" });
});

test("containers stay within the pod's own resources", () => {
  const resources = { limits: { cpu: "1" }, requests: { cpu: "200m" } };
  const containers = [{ name: "app", resources: { limits: { memory: "4Gi" }, requests: { cpu: "100m" } } }];
  const pod = { spec: { resources: structuredClone(resources), containers } };
  expect(override(pod, { limitCPUToMemoryPercent: 100, cpuRequestToLimitPercent: 50 })).toEqual({
    limits: { memory: "4Gi", cpu: "1" },
    requests: { cpu: "100m" },
  });
  expect(pod.spec.resources).toEqual(resources);
});

test("with every rule off, nothing changes", () => {
  const resources = { limits: { cpu: "1", memory: "1Gi" }, requests: { cpu: "0", memory: "1Ki" } };
  const settings = {
    memoryRequestToLimitPercent: 0,
    limitCPUToMemoryPercent: 0,
    cpuRequestToLimitPercent: 0,
  };
  expect(override(podWith(structuredClone(resources)), settings, { min: { cpu: "1" } })).toEqual(resources);
});
