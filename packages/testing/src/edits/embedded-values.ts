import type { JSONSchemaProps } from "@keelson/core";
import {
  affinitySchema,
  containerSchema,
  envVarSchema,
  labelSelectorSchema,
  quantitySchema,
  resourceRequirementsSchema,
  tolerationSchema,
} from "@keelson/crd";
import { fits } from "./fits.ts";

const zone = { key: "topology.kubernetes.io/zone", operator: "In", values: ["east"] };
const apart = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: { tier: "web" } } };

/**
 * These schemas allow much that a Pod may not have, so values are whole ones that Kubernetes accepts.
 * Each comes with the fields by which a type is known.
 */
const SAMPLES: readonly (readonly [{ structure: JSONSchemaProps }, readonly string[], readonly object[]])[] =
  [
    [
      resourceRequirementsSchema,
      ["limits", "requests"],
      [
        { requests: { cpu: "100m" } },
        { requests: { cpu: "250m", memory: "64Mi" }, limits: { memory: "128Mi" } },
        { limits: { cpu: 1 } },
        {},
      ],
    ],
    [
      affinitySchema,
      ["nodeAffinity", "podAntiAffinity"],
      [
        {
          nodeAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: {
              nodeSelectorTerms: [{ matchExpressions: [zone] }],
            },
          },
        },
        { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
        {},
      ],
    ],
    [
      tolerationSchema,
      ["key", "operator", "effect"],
      [
        { key: "dedicated", operator: "Equal", value: "batch", effect: "NoSchedule" },
        { key: "spot", operator: "Exists", effect: "NoExecute", tolerationSeconds: 60 },
        { operator: "Exists" },
      ],
    ],
    [
      envVarSchema,
      ["name", "value", "valueFrom"],
      [
        { name: "MODE", value: "fast" },
        { name: "POD_NAME", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
        { name: "EMPTY" },
      ],
    ],
    [
      labelSelectorSchema,
      ["matchLabels", "matchExpressions"],
      [{ matchLabels: { tier: "web" } }, { matchExpressions: [{ key: "tier", operator: "Exists" }] }, {}],
    ],
    [
      containerSchema,
      ["name", "image", "volumeMounts", "securityContext"],
      [
        { name: "helper", image: "example.com/helper:1" },
        {
          name: "agent",
          image: "example.com/agent:2",
          args: ["--quiet"],
          env: [{ name: "MODE", value: "fast" }],
        },
        { name: "relay", image: "example.com/relay:3", ports: [{ containerPort: 15_001 }] },
      ],
    ],
  ];

const POD_TEMPLATES: readonly object[] = [
  { spec: { containers: [{ name: "app", image: "example.com/app:1" }] } },
  {
    metadata: { annotations: { team: "web" } },
    spec: { nodeSelector: { disk: "ssd" }, containers: [{ name: "app", image: "example.com/app:2" }] },
  },
];

/** Values for one of Kubernetes' own types, whether it comes from `embed` or is written out with fewer fields. */
export function embeddedValues(name: string, schema: JSONSchemaProps): readonly unknown[] | undefined {
  if (schema.pattern === quantitySchema.structure.pattern)
    return /cpu/i.test(name) ? ["100m", "0.5", 2] : ["1Gi", "2Gi", "512Mi"];
  const keys = Object.keys(schema.properties ?? {});
  if (keys.length === 0 && schema["x-kubernetes-preserve-unknown-fields"])
    return /(\.template|podTemplate(Spec)?)$/i.test(name) ? POD_TEMPLATES : undefined;
  const [, , samples = []] =
    SAMPLES.find(
      ([{ structure }, marks]) =>
        marks.every((key) => keys.includes(key)) && keys.every((key) => structure.properties?.[key]),
    ) ?? [];
  const fitting = samples.filter((sample) => fits(schema, sample));
  return fitting.length > 1 ? fitting : undefined;
}
