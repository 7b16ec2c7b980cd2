import type { CustomResourceDefinition } from "@keelson/core";
import { buildCrds } from "@keelson/operator";
import type { ExploreOptions } from "./options.ts";

const USUAL_CONCURRENCY = 4;

/** How many runs go at once: one, if runs in different namespaces could meet. */
export function concurrencyOf(
  options: Pick<ExploreOptions, "operator" | "concurrency" | "outside" | "services" | "allNamespaces">,
  writesClusterScoped: boolean,
): number {
  const { operator, concurrency, outside, services, allNamespaces } = options;
  // Conversion is served at one address, like any webhook.
  const converts = buildCrds(operator).some(
    (crd) => (crd as CustomResourceDefinition).spec.conversion?.strategy === "Webhook",
  );
  const isShared = [outside, services, operator.webhooks, converts, allNamespaces, writesClusterScoped].some(
    Boolean,
  );
  return concurrency ?? (isShared ? 1 : USUAL_CONCURRENCY);
}
