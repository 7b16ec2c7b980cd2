import { ConfigurationError, type KubeObject, Namespace, ServiceAccount } from "@keelson/core";
import {
  checkNamespace,
  checkNamespaces,
  checkOperator,
  defaultNamespaceOf,
  type Operator,
} from "../operator.ts";
import { buildCrds } from "./crds.ts";
import { buildDeployment } from "./deployment.ts";
import type { Installation } from "./installation.ts";
import { buildRbac } from "./rbac.ts";
import { typed } from "./typed.ts";

export interface ManifestOptions {
  /** Default: `<name>-system`. */
  namespace?: string;
  /** Default: `<name>:<version>`, or `<name>:latest`. */
  image?: string;
  /** Grants namespaced permissions only here. These namespaces must exist. Default: the whole cluster. */
  watchNamespaces?: readonly string[];
}

export function defaultImageOf({ name, version }: Operator): string {
  return `${name}:${version?.replace(/[^\w.-]/g, "_") || "latest"}`;
}

/** Everything that deploys the operator, in an order in which it can be applied. */
export function buildManifests(operator: Operator, options: ManifestOptions = {}): KubeObject[] {
  checkOperator(operator);
  const { name } = operator;
  const { namespace = defaultNamespaceOf(operator), image = defaultImageOf(operator) } = options;
  if (!/^\S+$/.test(image)) {
    throw new ConfigurationError(
      `Invalid image ${JSON.stringify(image)}: write one like example.com/${name}:1.0`,
    );
  }
  const installation: Installation = {
    name,
    namespace: checkNamespace(namespace),
    image,
    watchNamespaces: checkNamespaces(options.watchNamespaces),
    labels: { "app.kubernetes.io/name": name },
  };
  const { labels } = installation;
  // A namespace that the user chose may hold other pods, which a stricter level could lock out.
  const namespaceLabels =
    namespace === defaultNamespaceOf(operator)
      ? { labels: { ...labels, "pod-security.kubernetes.io/enforce": "restricted" } }
      : {};
  return [
    typed(Namespace, { metadata: { name: namespace, ...namespaceLabels } }),
    ...buildCrds(operator),
    typed(ServiceAccount, { metadata: { name, namespace, labels } }),
    ...buildRbac(operator, installation),
    buildDeployment(installation),
  ];
}
