import { cloneJson, ConfigurationError, jsonEqual, type KubeObject, resourceOf } from "@keelson/core";
import type { AnyOperator } from "../operator.ts";

/** One CustomResourceDefinition for each `defineResource` kind that a controller declares. */
export function buildCrds({ controllers }: AnyOperator): KubeObject[] {
  const definitions = new Map<string, KubeObject>();
  for (const kind of controllers.flatMap(({ kinds }) => kinds)) {
    if (!kind.definition) continue;
    const name = resourceOf(kind);
    if (definitions.has(name) && !jsonEqual(definitions.get(name), kind.definition)) {
      throw new ConfigurationError(
        `${name} is defined twice, differently: define it once and share the kind`,
      );
    }
    definitions.set(name, kind.definition);
  }
  return [...definitions.values()].map(cloneJson);
}
