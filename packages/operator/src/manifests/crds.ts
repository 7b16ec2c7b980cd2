import { cloneJson, ConfigurationError, jsonEqual, type KubeObject, resourceOf } from "@keelson/core";
import type { Webhook } from "@keelson/webhook";
import { type AnyOperator, checkNamespace, defaultNamespaceOf } from "../operator.ts";
import { withConversion } from "../webhooks/registration.ts";

export interface CrdOptions {
  /** Of the Service that converts between versions. Default: `<name>-system`. */
  namespace?: string;
  /** Replaces that Service. */
  webhookUrl?: string;
}

/** One CustomResourceDefinition for each `defineResource` kind that a controller or webhook declares. */
export function buildCrds(operator: AnyOperator, options: CrdOptions = {}): KubeObject[] {
  const { name: operatorName, controllers } = operator;
  const webhooks: readonly Webhook<never>[] =
    typeof operator.webhooks === "function" ? [] : (operator.webhooks ?? []);
  const namespace = checkNamespace(options.namespace ?? defaultNamespaceOf(operator));
  const site = { name: operatorName, namespace, url: options.webhookUrl };
  const definitions = new Map<string, KubeObject>();
  for (const kind of [...controllers, ...webhooks].flatMap(({ kinds }) => kinds)) {
    if (!kind.definition) continue;
    const name = resourceOf(kind);
    const definition = kind.conversion ? withConversion(kind.definition, site) : kind.definition;
    if (definitions.has(name) && !jsonEqual(definitions.get(name), definition)) {
      throw new ConfigurationError(
        `${name} is defined twice, differently: define it once and share the kind`,
      );
    }
    definitions.set(name, definition);
  }
  return [...definitions.values()].map(cloneJson);
}
