import { defineOperator, type Logger, type PolicyRule, toMilliseconds } from "@keelson/operator";
import { OpenApiModels } from "@keelson/patch";
import { z } from "zod";
import manifest from "../package.json" with { type: "json" };
import { injection } from "./admission/inject.ts";
import { moveInjection } from "./admission/move-injection.ts";
import { defaulting, validating } from "./admission/patch-webhooks.ts";
import { accountPolicy } from "./admission/policy.ts";
import { unchecked } from "./admission/unchecked.ts";
import { upstreamDefaults, upstreamFlags } from "./compatibility.ts";
import { createPatchController } from "./enforcement/index.ts";
import { preview } from "./preview/command.ts";
import { Sandbox } from "./sandbox/index.ts";

const TOKEN_LIFETIME = "1h";

const config = z.object({
  enableWebhooks: z
    .string()
    .default("true")
    .describe('exactly "false" turns off injection and the webhooks for Patches')
    .transform((text) => text !== "false"),
  enableInjectionLookup: z
    .boolean()
    .default(false)
    .describe("in the manifests, grant the impersonation that lookup needs in injection"),
  checkServiceAccountUse: z
    .boolean()
    .default(true)
    .describe("in the manifests, refuse a Patch whose author may not use its account; false only warns"),
  serviceAccountTokenExpirationDuration: z
    .string()
    .default(TOKEN_LIFETIME)
    .describe("how long the tokens of Patches' accounts last"),
});

const IMPERSONATE: readonly PolicyRule[] = [
  { apiGroups: [""], resources: ["users", "groups", "serviceaccounts"], verbs: ["impersonate"] },
  // A user's extras have any names, and RBAC has no `userextras/*`.
  { apiGroups: ["authentication.k8s.io"], resources: ["*"], verbs: ["impersonate"] },
];

function lifetimeOf(text: string, log: Logger): number {
  try {
    return toMilliseconds(text);
  } catch {
    log.warn(
      `SERVICE_ACCOUNT_TOKEN_EXPIRATION_DURATION is not a duration such as 30m: using ${TOKEN_LIFETIME}`,
    );
    return toMilliseconds(TOKEN_LIFETIME);
  }
}

const sandbox = new Sandbox();

export const operator = defineOperator({
  name: "patch-operator",
  version: manifest.version,
  config,
  controllers: [createPatchController((services: { tokenLifetime: number; sandbox: Sandbox }) => services)],
  webhooks: ({ enableWebhooks }) => (enableWebhooks ? [defaulting, validating, injection] : []),
  rules: ({ enableWebhooks, enableInjectionLookup }) =>
    enableWebhooks && enableInjectionLookup ? IMPERSONATE : [],
  manifests: ({ config: { checkServiceAccountUse } }) =>
    accountPolicy({ isEnforced: checkServiceAccountUse }),
  commands: [preview, unchecked, moveInjection],
  defaults: upstreamDefaults,
  foreignFlags: upstreamFlags,
  setup: ({ serviceAccountTokenExpirationDuration }, { client, log, isDryRun }) => ({
    // A dry run of a TokenRequest gives a real token, so a plan asks for the shortest.
    tokenLifetime: isDryRun ? 0 : lifetimeOf(serviceAccountTokenExpirationDuration, log),
    models: new OpenApiModels(client),
    sandbox,
  }),
});
