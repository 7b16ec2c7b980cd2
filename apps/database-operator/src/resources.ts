import { defineResource, immutable } from "@keelson/operator";
import { z } from "zod";

export const GROUP = "database.keelson.dev";

const name = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/);

const labelSelector = z.object({
  matchLabels: z.record(z.string(), z.string()).optional(),
  matchExpressions: z
    .array(
      z.object({
        key: z.string(),
        operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
        values: z.array(z.string()).optional(),
      }),
    )
    .optional(),
});

const classSettings = {
  serverSecretRef: z
    .object({ namespace: name, name })
    .describe("A Secret whose key `url` holds an administrator's connection URL."),
  reclaimPolicy: z
    .enum(["Retain", "Delete"])
    .default("Retain")
    .describe("Whether the data is kept or dropped when its claim is deleted."),
};

const bindingPhase = z.enum(["Unbindable", "Unbound", "Bound", "Released"]);

export const DatabaseClass = defineResource({
  group: GROUP,
  version: "v1",
  kind: "DatabaseClass",
  scope: "Cluster",
  description: "A PostgreSQL server on which claims get their databases.",
  printerColumns: [{ name: "Reclaim", type: "string", jsonPath: ".spec.reclaimPolicy" }],
  spec: z.object(classSettings),
});

export const DatabaseClaim = defineResource({
  group: GROUP,
  version: "v1",
  kind: "DatabaseClaim",
  description: "Asks for a PostgreSQL database, and a Secret that logs in to it.",
  printerColumns: [
    { name: "Phase", type: "string", jsonPath: ".status.bindingPhase" },
    { name: "Class", type: "string", jsonPath: ".spec.classRef.name" },
    { name: "Database", type: "string", jsonPath: ".spec.resourceRef.name" },
  ],
  spec: z.object({
    classRef: z
      .object({ name })
      .optional()
      .describe("The class. Default: by selector, or the default class."),
    classSelector: labelSelector.optional().describe("Picks one of the classes with these labels."),
    resourceRef: z
      .object({ name })
      .optional()
      .describe("The Database. Set it only to take one that an administrator reserved for this claim."),
    writeConnectionSecretToRef: z
      .object({ name })
      .optional()
      .describe("The Secret to write. Default: the claim's name."),
  }),
  status: z.object({ bindingPhase }),
  rules: [
    {
      rule: "!has(oldSelf.spec) || !has(oldSelf.spec.resourceRef) || (has(self.spec) && has(self.spec.resourceRef) && self.spec.resourceRef == oldSelf.spec.resourceRef)",
      message: "spec.resourceRef cannot be changed or removed: make a new claim",
    },
    {
      // Another class would seem to apply, and with it another reclaim policy.
      rule: "!has(oldSelf.spec) || !has(oldSelf.spec.resourceRef) || !has(self.spec) || (has(oldSelf.spec.classRef) ? has(self.spec.classRef) && self.spec.classRef == oldSelf.spec.classRef : !has(self.spec.classRef))",
      message:
        "spec.classRef cannot change once the claim has a Database: make a new claim, or edit the Database's reclaimPolicy",
    },
  ],
});

export const Database = defineResource({
  group: GROUP,
  version: "v1",
  kind: "Database",
  scope: "Cluster",
  description: "The record of a database and its role on a PostgreSQL server.",
  printerColumns: [
    { name: "Phase", type: "string", jsonPath: ".status.bindingPhase" },
    { name: "Reclaim", type: "string", jsonPath: ".spec.reclaimPolicy" },
    { name: "Isolated", type: "string", jsonPath: '.status.conditions[?(@.type=="Isolated")].status' },
    { name: "On-Server", type: "string", jsonPath: ".spec.tenant.name" },
  ],
  spec: z.object({
    ...classSettings,
    classRef: z.object({ name }).optional().describe("The class from which the settings were copied."),
    claimRef: z
      .object({ namespace: name, name, uid: z.string().min(1).optional() })
      .optional()
      .describe("The claim that holds the database. Without a uid, the claim for which it is reserved."),
    server: z.string().min(1).optional().describe("The host:port that holds the data. No other is accepted."),
    tenant: z
      .object({
        name: z.string().min(1).max(63).describe("The name of the database and of its role."),
        marker: z.string().min(1).max(253).describe("Tells them from others of the same name."),
      })
      .meta(immutable()),
  }),
  status: z.object({ bindingPhase }),
});
