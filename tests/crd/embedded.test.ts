import {
  type Affinity,
  type Container,
  Deployment,
  type EnvVar,
  type LabelSelector,
  PersistentVolumeClaim,
  type ResourceRequirements,
  type Toleration,
} from "@keelson/core";
import {
  affinitySchema,
  containerSchema,
  defineResource,
  embed,
  envVarSchema,
  labelSelectorSchema,
  listMap,
  quantitySchema,
  resourceRequirementsSchema,
  tolerationSchema,
} from "@keelson/crd";
import { expect, test } from "vitest";
import { z } from "zod";
import { useCluster } from "../support/cluster.ts";

const Worker = defineResource({
  group: "demo.keelson.dev",
  version: "v1",
  kind: "Worker",
  spec: z.object({
    sidecar: embed(z.custom<Container<string | number>>(), containerSchema).describe("Runs beside it."),
    resources: embed(z.custom<ResourceRequirements<string | number>>(), resourceRequirementsSchema).default({
      requests: { cpu: "10m" },
    }),
    env: z.array(embed(z.custom<EnvVar<string | number>>(), envVarSchema)).meta(listMap("name")).optional(),
    tolerations: z.array(embed(z.custom<Toleration>(), tolerationSchema)).optional(),
    affinity: embed(z.custom<Affinity>(), affinitySchema).optional(),
    selector: embed(z.custom<LabelSelector>(), labelSelectorSchema).optional(),
    disk: embed(z.custom<string | number>(), quantitySchema).default("1Gi"),
  }),
});

// @ts-expect-error The schema is of another type.
embed(z.custom<Affinity>(), tolerationSchema);
// @ts-expect-error A stored quantity may be a number.
embed(z.custom<ResourceRequirements>(), resourceRequirementsSchema);
// @ts-expect-error So may this one.
embed(z.custom<string>(), quantitySchema);

const cluster = useCluster({ crds: [Worker] });
const sidecar = { name: "proxy", image: "proxy:1" };
const metadata = { name: "a", namespace: "default" };

function submit(spec: object) {
  const input = JSON.stringify({
    apiVersion: Worker.apiVersion,
    kind: Worker.kind,
    metadata: { name: "b" },
    spec: { sidecar, ...spec },
  });
  return cluster.kubectl(["create", "--dry-run=server", "--validate=false", "-o=json", "-f-"], { input });
}

test("stored values go into a Deployment as they are", async () => {
  const labels = { app: "a" };
  const given = {
    sidecar: {
      ...sidecar,
      ports: [{ containerPort: 80 }],
      resources: { limits: { cpu: 1, memory: "1.5Gi" } },
    },
    env: [{ name: "MODE", value: "fast" }],
    tolerations: [{ key: "spot" }],
    affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: "zone" }] } },
    selector: { matchLabels: labels },
  };
  const { spec } = await Worker.validate(await cluster.admin.create(Worker, { metadata, spec: given }));
  const { resources, env, tolerations, affinity, selector = {} } = spec;
  const containers = [{ name: "main", image: "main:1", resources, env }, spec.sidecar];
  const deployment = await cluster.admin.create(Deployment, {
    metadata,
    spec: { selector, template: { metadata: { labels }, spec: { containers, tolerations, affinity } } },
  });
  expect(deployment.spec?.template.spec).toMatchObject({
    containers: [
      { resources: { requests: { cpu: "10m" } }, env: given.env },
      { ports: [{ containerPort: 80 }], resources: { limits: { cpu: "1", memory: "1536Mi" } } },
    ],
    tolerations: given.tolerations,
    affinity: given.affinity,
  });
});

test.each([
  [undefined, "1Gi"],
  ["1.5Gi", "1536Mi"],
  [1000, "1k"],
])("the quantity %j goes into a claim as it is", async (disk, storage) => {
  const { spec } = await Worker.validate(JSON.parse(await submit({ disk })));
  const claim = await cluster.admin.create(
    PersistentVolumeClaim,
    { metadata, spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: spec.disk } } } },
    { dryRun: true },
  );
  expect(claim.spec?.resources?.requests).toEqual({ storage });
});

test("the server prunes unknown fields, and adds no zero values", async () => {
  const stored = JSON.parse(await submit({ sidecar: { ...sidecar, colour: "red" } }));
  expect(stored.spec.sidecar).toEqual(sidecar);
});

test.each([
  [{ sidecar: undefined }, "spec.sidecar: Required"],
  [{ sidecar: { image: "x" } }, "spec.sidecar.name: Required"],
  [{ resources: { limits: { memory: "1GB" } } }, "spec.resources.limits.memory"],
  [{ resources: { limits: { cpu: 0.5 } } }, "spec.resources.limits.cpu"],
  [{ disk: "1GB" }, "spec.disk"],
  [{ disk: "" }, "spec.disk"],
  [{ disk: 0.5 }, "spec.disk"],
  [{ tolerations: [{ effect: "Never" }] }, "spec.tolerations[0].effect"],
  [{ env: [{ name: "A" }, { name: "A" }] }, "Duplicate value"],
  [{ selector: { matchLabels: { a: 1 } } }, "spec.selector.matchLabels.a"],
])("the server refuses %j", (spec, message) => expect(submit(spec)).rejects.toThrow(message));

test("validate refuses a value of another JSON type", async () => {
  await expect(async () => Worker.validate({ spec: { sidecar: "proxy" } })).rejects.toThrow(
    "must be an object",
  );
  await expect(async () => Worker.validate({ spec: { sidecar, disk: {} } })).rejects.toThrow(
    "spec.disk: must be an integer or a string",
  );
});
