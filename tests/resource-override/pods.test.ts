import { readFile } from "node:fs/promises";
import { Namespace, Pod, type PodSpec } from "@keelson/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  OVERRIDE_DOMAIN,
  OVERRIDE_LABEL,
  RELABEL_LABEL,
} from "../../apps/resource-override-operator/src/opt-in.ts";
import { useCluster } from "../support/cluster.ts";
import { repository } from "../support/process.ts";
import { container, OPTED_IN, rigFor } from "./rig.ts";

const cluster = useCluster();
const rig = rigFor(cluster);

test("the examples do what they say", async () => {
  await rig.start();
  const examples = `${repository}/apps/resource-override-operator/examples`;
  await cluster.kubectl(["apply", "--server-side", "--force-conflicts", "-f", `${examples}/cluster.yaml`]);
  await cluster.kubectl(["wait", "cro/cluster", "--for=condition=Available"]);
  await cluster.kubectl(["apply", "-f", `${examples}/workload.yaml`]);
  const pod = await cluster.admin.get(Pod, { namespace: "overcommitted", name: "web" });
  expect(pod?.spec?.containers[0]?.resources).toEqual({
    requests: { cpu: "250m", memory: "256Mi" },
    limits: { cpu: "1", memory: "512Mi" },
  });
  expect(await readFile(`${examples}/../README.md`, "utf8")).toContain(
    await readFile(`${examples}/cluster.yaml`, "utf8"),
  );
  await cluster.kubectl(["delete", "cro/cluster"]);
  await cluster.kubectl(["delete", "mutatingwebhookconfiguration", OVERRIDE_DOMAIN]);
});

test("each step applies to init containers, sidecars and containers", async () => {
  const { namespace } = await rig.start();
  const limits = { cpu: "2", memory: "3Gi", "ephemeral-storage": "1Gi" };
  const requests = { ...limits, cpu: "1" };
  const spec = {
    initContainers: [
      container({ limits, requests }, "init"),
      { ...container({ limits, requests }, "sidecar"), restartPolicy: "Always" },
    ],
    containers: [container({ limits, requests }, "a".repeat(63))],
  } satisfies PodSpec;
  for (const [settings, request, limit] of [
    [{ memoryRequestToLimitPercent: 50 }, { memory: "1536Mi" }, {}],
    [{ limitCPUToMemoryPercent: 200 }, {}, { cpu: "6" }],
    [{ limitCPUToMemoryPercent: 25 }, { cpu: "750m" }, { cpu: "750m" }],
    [{ cpuRequestToLimitPercent: 29 }, { cpu: "580m" }, {}],
    [{ limitCPUToMemoryPercent: 200, cpuRequestToLimitPercent: 25 }, { cpu: "1500m" }, { cpu: "6" }],
    [{ cpuRequestToLimitPercent: 25, cpuRequestToRequestPercent: 10 }, { cpu: "100m" }, {}],
    [{ memoryRequestToLimitPercent: 0, limitCPUToMemoryPercent: 0, cpuRequestToRequestPercent: 0 }, {}, {}],
  ] as const) {
    await rig.configure(settings);
    const stored = (await rig.pod(namespace, spec)).spec;
    const expected = { requests: { ...requests, ...request }, limits: { ...limits, ...limit } };
    const all = [...(stored?.initContainers ?? []), ...(stored?.containers ?? [])];
    expect(all.map(({ resources }) => resources)).toEqual([expected, expected, expected]);
  }

  await rig.configure({ cpuRequestToRequestPercent: 10 });
  expect((await rig.resources(namespace, { limits: { cpu: "2" } }))?.requests).toEqual({ cpu: "200m" });
});

test("a namespace, label or LimitRange from an instant before counts, and later pods cost no request", async () => {
  const { requests, namespace: known } = await rig.start();
  for (let round = 0; round < 5; round++) {
    const namespace = await rig.namespace();
    await rig.limitRange(namespace, { min: { memory: "60Mi" } });
    await rig.limitRange(namespace, { min: { memory: "70Mi" } });
    expect(await rig.request(namespace)).toBe("70Mi");
  }
  const late = await rig.namespace({});
  await cluster.admin.apply(
    Namespace,
    { metadata: { name: late, labels: OPTED_IN } },
    { fieldManager: "test" },
  );
  await expect.poll(() => rig.request(late)).toBe("50Mi");

  await rig.limitRange(known, { default: { memory: "1Gi" } });
  await expect.poll(async () => (await rig.resources(known, {}))?.requests?.memory).toBe("512Mi");
  const reads = () => requests.filter(({ method }) => method === "GET").length;
  const before = reads();
  for (let round = 0; round < 20; round++) expect(await rig.request(known)).toBe("50Mi");
  expect(reads()).toBe(before);
});

test("other namespaces are left alone, and do not need the operator", async () => {
  const { stop, namespace: optedIn } = await rig.start();
  await cluster.kubectl([
    "label",
    "namespace",
    "resource-override-operator-system",
    `${OVERRIDE_LABEL}=true`,
    "pod-security.kubernetes.io/enforce-",
  ]);
  const exempt = [
    "resource-override-operator-system",
    await rig.namespace({}),
    await rig.namespace({ [OVERRIDE_LABEL]: "yes" }),
    await rig.namespace({ ...OPTED_IN, "openshift.io/run-level": "1" }),
    ...(await Promise.all(
      ["openshift", "kube-x", "kubernetes-y"].map((name) => rig.namespace(OPTED_IN, name)),
    )),
  ];
  expect(await rig.request(await rig.namespace(OPTED_IN, "kubeflow"))).toBe("50Mi");
  await stop();
  for (const namespace of exempt) expect(await rig.request(namespace)).toBe("100Mi");
  await expect(rig.request(optedIn)).rejects.toMatchObject({ code: 500 });
});

test("each feature needs its own label", async () => {
  const { namespace: overridden } = await rig.start();
  const relabel = { [RELABEL_LABEL]: "true" };
  const relabelled = await rig.namespace(relabel);
  const both = await rig.namespace({ ...relabel, ...OPTED_IN });
  const outcome = async (namespace: string, labels: Record<string, string>, extra?: Partial<PodSpec>) => {
    const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
    const containers = [container({ limits: { memory: "100Mi" } })];
    const { spec } = await rig.pod(namespace, { containers, volumes, ...extra }, labels);
    return [spec?.containers[0]?.resources?.requests?.memory, spec?.securityContext?.seLinuxOptions];
  };
  const spc = { type: "spc_t" };
  expect(await outcome(both, relabel)).toEqual(["50Mi", undefined]);

  await rig.configure({ memoryRequestToLimitPercent: 50, forceSelinuxRelabel: true });
  const securityContext = { seLinuxOptions: { level: "s0:c1" } };
  expect(await outcome(both, relabel, { securityContext })).toEqual(["50Mi", spc]);
  expect(await outcome(relabelled, relabel)).toEqual(["100Mi", spc]);
  expect(await outcome(overridden, relabel)).toEqual(["50Mi", undefined]);
  expect(await outcome(both, { [RELABEL_LABEL]: "no" })).toEqual(["50Mi", undefined]);
  expect(await outcome(both, {})).toEqual(["50Mi", undefined]);
  expect(await outcome(both, relabel, { volumes: [] })).toEqual(["50Mi", undefined]);
  expect(await outcome(both, relabel, { os: { name: "windows" } })).toEqual(["50Mi", undefined]);
});

test("reinvocation changes nothing", async () => {
  await rig.start();
  await rig.configure({
    limitCPUToMemoryPercent: 100,
    cpuRequestToLimitPercent: 75,
    cpuRequestToRequestPercent: 10,
    forceSelinuxRelabel: true,
  });
  // The second webhook's edit makes the API server call the first again.
  const relabel = { [RELABEL_LABEL]: "true" };
  const spec = {
    containers: [container({ limits: { memory: "1Gi" } }), container({ requests: { cpu: "1" } }, "other")],
    volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }],
  };
  const calls = async () => {
    const lines = (await cluster.kubectl(["get", "--raw", "/metrics"])).split("\n");
    const ours = `apiserver_admission_webhook_request_total{code="200",name="${OVERRIDE_DOMAIN}"`;
    return Number(lines.find((line) => line.startsWith(ours))?.split(" ")[1]);
  };
  const before = await calls();
  const pod = await rig.pod(await rig.namespace({ ...relabel, ...OPTED_IN }), spec, relabel);
  expect(await calls()).toBe(before + 2);
  expect(pod.spec?.containers.map(({ resources }) => resources?.requests?.cpu)).toEqual(["750m", "100m"]);
});

test("whatever the settings, a valid pod stays valid, and admitting it again changes nothing", async () => {
  const { namespace: unbounded } = await rig.start();
  const untouched = await rig.namespace({});
  const bounded = await rig.namespace();
  await rig.limitRange(bounded, {
    min: { cpu: "50m", memory: "10M" },
    max: { cpu: "8", memory: "8Gi" },
    maxLimitRequestRatio: { cpu: "20", memory: "7.5" },
  });

  const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 3 });
  /** `ascending` gives a request and a limit that is no lower. */
  const pair = (ascending: string[]) =>
    fc
      .tuple(fc.nat(ascending.length - 1), fc.nat(ascending.length - 1))
      .chain((indexes) =>
        fc.tuple(
          maybe(fc.constant(ascending[Math.min(...indexes)])),
          maybe(fc.constant(ascending[Math.max(...indexes)])),
        ),
      );
  const containersOf = (cpus: string[], memories: string[]) =>
    fc.array(fc.tuple(pair(cpus), pair(memories)), { minLength: 1, maxLength: 3 }).map((list) =>
      list.map(([cpu, memory], index) => {
        const side = (at: 0 | 1) => ({
          ...(cpu[at] && { cpu: cpu[at] }),
          ...(memory[at] && { memory: memory[at] }),
        });
        return container({ requests: side(0), limits: side(1) }, `${"c".repeat(index * 30)}${index}`);
      }),
    );
  const wide = containersOf(
    ["0", "1m", "100m", "0.5", "2", "1e3"],
    ["0", "1", "1e3", "512Ki", "129M", "1.5Gi", "200Pi"],
  );
  const narrow = containersOf(["400m", "0.5", "2", "8"], ["1.5Gi", "2e9", "3G", "8Gi"]);
  const small = containersOf(["0", "1m", "100m"], ["512Ki", "129M", "1.5Gi"]);
  const budget = { limits: { cpu: "500m", memory: "5Gi" } };
  const pod = fc.oneof(
    wide.map((containers) => ({ namespace: unbounded, spec: { containers } })),
    narrow.map((containers) => ({ namespace: bounded, spec: { containers } })),
    small.map((containers) => ({ namespace: unbounded, spec: { containers, resources: budget } })),
  );
  const percent = maybe(fc.integer({ min: 0, max: 100 }));
  const settings = fc.record({
    memoryRequestToLimitPercent: percent,
    limitCPUToMemoryPercent: maybe(fc.oneof(fc.nat(400), fc.maxSafeNat())),
    cpuRequestToLimitPercent: percent,
    cpuRequestToRequestPercent: percent,
  });

  const property = fc.asyncProperty(
    settings,
    fc.array(pod, { minLength: 8, maxLength: 8 }),
    async (chosen, pods) => {
      await rig.configure(chosen);
      for (const { namespace, spec } of pods) {
        await rig.pod(untouched, spec);
        const first = await rig.pod(namespace, spec);
        const metadata = { namespace, generateName: "again-", annotations: first.metadata.annotations };
        const second = await cluster.admin.create(Pod, { metadata, spec: first.spec });
        expect(second.spec?.containers).toEqual(first.spec?.containers);
      }
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 25, endOnFailure: true });
});
