import {
  ConfigMap,
  defineController,
  defineMutatingWebhook,
  defineOperator,
  defineResource,
  defineValidatingWebhook,
  deny,
  runOperator,
  type SetupContext,
  ValidatingWebhookConfiguration,
} from "@keelson/operator";
import { z } from "zod";

export const Guard = defineResource({
  group: "test.keelson.dev",
  version: "v1",
  kind: "Guard",
  scope: "Cluster",
  spec: z.object({}),
});

const stamp = defineMutatingWebhook({
  name: "stamp.test.keelson.dev",
  for: ConfigMap,
  mutate(draft, _ctx, { text }: { text: string }) {
    draft.data = { ...draft.data, stamp: text };
  },
});

const guard = defineValidatingWebhook({
  name: "guard.test.keelson.dev",
  for: ConfigMap,
  registeredBy: "controller",
  validate: ({ metadata }) => (metadata.labels?.forbidden ? deny("That label is forbidden") : undefined),
});

const guards = defineController({
  for: Guard,
  owns: [ValidatingWebhookConfiguration],
  async reconcile(_guard, ctx, { webhooks }: Pick<SetupContext, "webhooks">) {
    await ctx.apply(ValidatingWebhookConfiguration, webhooks.configurationFor(guard));
  },
});

export const operator = defineOperator({
  name: "stamper",
  controllers: [guards],
  config: z.object({ serve: z.boolean().default(true) }),
  webhooks: ({ serve }) => (serve ? [stamp, guard] : []),
  setup: (_config, { webhooks }) => ({ text: "stamped", webhooks }),
});

if (process.argv[1] === import.meta.filename) await runOperator(operator);
