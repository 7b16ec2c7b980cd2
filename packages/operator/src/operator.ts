import { ConfigurationError, type PolicyRule } from "@keelson/core";
import type { Controller } from "@keelson/runtime";

export interface Operator {
  /** Names the ServiceAccount, the Deployment and the field managers, so keep it for the operator's life. */
  name: string;
  controllers: readonly Controller[];
  /** Shown by `--version`, and the tag of the default image. */
  version?: string;
  /** Permissions beyond those that the controllers declare. */
  rules?: readonly PolicyRule[];
}

const DNS_LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const LONGEST_LABEL = 63;
const NAMESPACE_SUFFIX = "-system";

export function defaultNamespaceOf({ name }: Operator): string {
  return name + NAMESPACE_SUFFIX;
}

export function checkOperator({ name, controllers }: Operator): void {
  checkLabel("operator name", name, LONGEST_LABEL - NAMESPACE_SUFFIX.length);
  if (!Array.isArray(controllers) || controllers.length === 0) {
    throw new ConfigurationError(`Operator "${name}" has no controllers: list at least one in "controllers"`);
  }
}

export function checkNamespace(namespace: string): string {
  checkLabel("namespace", namespace, LONGEST_LABEL);
  return namespace;
}

/** Each namespace once; empty means all of them. */
export function checkNamespaces(namespaces: readonly string[] = []): string[] {
  return [...new Set(namespaces.map(checkNamespace))];
}

function checkLabel(what: string, value: unknown, longest: number): void {
  if (typeof value === "string" && value.length <= longest && DNS_LABEL.test(value)) return;
  throw new ConfigurationError(
    `Invalid ${what} ${JSON.stringify(value)}: use 1 to ${longest} lower-case letters, digits and inner hyphens`,
  );
}
