import { defineResource } from "@keelson/operator";
import { z } from "zod";

/** The one ClusterResourceOverride that counts. */
export const SINGLETON = "cluster";

// The bounds go into the CRD alone. An object stored under a looser CRD must still be readable, so
// that its last valid settings stay in force.
const percent = z.number().meta({ type: "integer", minimum: 0, maximum: 100 });
const unboundedPercent = z.number().meta({ type: "integer", minimum: 0 });

/** An int64 past 2^53 arrives as a bigint. */
function toSafeNumber(value: unknown): unknown {
  return typeof value === "bigint" ? Math.sign(Number(value)) * Number.MAX_SAFE_INTEGER : value;
}

const settings = z.object({
  memoryRequestToLimitPercent: percent
    .describe("Sets the memory request to this share of the memory limit. 0 is off.")
    .optional(),
  limitCPUToMemoryPercent: z
    .preprocess(toSafeNumber, unboundedPercent)
    .describe("Sets the CPU limit from the memory limit: 100 is one core for each GiB. 0 is off.")
    .optional(),
  cpuRequestToLimitPercent: percent
    .describe("Sets the CPU request to this share of the CPU limit. 0 is off.")
    .optional(),
  cpuRequestToRequestPercent: percent
    .describe("Sets the CPU request to this share of the original request. 0 is off.")
    .optional(),
  forceSelinuxRelabel: z
    .boolean()
    .describe("Gives labelled pods that mount a PersistentVolumeClaim the SELinux type spc_t.")
    .optional(),
});

export type Settings = z.infer<typeof settings>;

const toleration = z
  .object({
    key: z.string(),
    operator: z.string(),
    value: z.string(),
    effect: z.string(),
    tolerationSeconds: z.preprocess(toSafeNumber, z.number().meta({ type: "integer" })),
  })
  .partial();

const reference = z
  .object({ apiVersion: z.string(), kind: z.string(), name: z.string(), uid: z.string() })
  .partial();

export const ClusterResourceOverride = defineResource({
  group: "operator.autoscaling.openshift.io",
  version: "v1",
  kind: "ClusterResourceOverride",
  scope: "Cluster",
  shortNames: ["cro"],
  description: `Overrides the requests and limits of new pods. Only the one named "${SINGLETON}" has effect.`,
  printerColumns: [
    { name: "Available", type: "string", jsonPath: '.status.conditions[?(@.type=="Available")].status' },
  ],
  spec: z.object({
    podResourceOverride: z.object({
      apiVersion: z.string().optional(),
      kind: z.string().optional(),
      metadata: z.looseObject({}).optional(),
      spec: settings.optional(),
    }),
    deploymentOverrides: z
      .object({
        replicas: z.int().min(0),
        nodeSelector: z.record(z.string(), z.string()),
        tolerations: z.array(toleration),
      })
      .partial()
      .describe("Has no effect: the operator serves the webhook itself.")
      .optional(),
  }),
  status: z.object({
    version: z.string().describe("The operator's version."),
    hash: z.object({ configuration: z.string().describe("SHA-256 of lastValidSettings.").optional() }),
    lastValidSettings: settings
      .extend({ limitCPUToMemoryPercent: unboundedPercent.optional() })
      .describe("What pods get while the spec is invalid."),
    resources: z.object({ mutatingWebhookConfigurationRef: reference.optional() }),
  }),
});
