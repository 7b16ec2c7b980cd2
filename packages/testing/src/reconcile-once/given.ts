import { randomUUID } from "node:crypto";
import {
  cloneJson,
  ConfigurationError,
  type CustomResourceDefinition,
  getField,
  type InputOf,
  isRecord,
  type JSONSchemaProps,
  type Kind,
  type KubeObject,
  type Stored,
} from "@keelson/core";

/** A type-checked object for `objects` or `children`, with its `apiVersion` and `kind`. */
export function given<K extends Kind>({ apiVersion, kind }: K, object: InputOf<K>): KubeObject {
  return { ...object, apiVersion, kind };
}

function withDefaults(schema: JSONSchemaProps, input: unknown): unknown {
  const value = input === undefined ? structuredClone(schema.default) : input;
  const { items, properties, additionalProperties } = schema;
  if (Array.isArray(value))
    return items && !Array.isArray(items) ? value.map((item) => withDefaults(items, item)) : value;
  if (!isRecord(value)) return value;
  const shared = typeof additionalProperties === "object" ? additionalProperties : undefined;
  const fields = Object.keys(shared ? value : (properties ?? {})).map((name) => [
    name,
    withDefaults(shared ?? properties?.[name] ?? {}, getField(value, name)),
  ]);
  return { ...value, ...Object.fromEntries(fields.filter(([, field]) => field !== undefined)) };
}

/** A copy with its schema's defaults and the metadata that every stored object has. */
export function asStored(
  kind: Kind,
  object: KubeObject,
  defaults: { namespace: string; now: string },
): Stored {
  const { name, namespace = defaults.namespace, ...rest } = object.metadata ?? {};
  if (!name) throw new ConfigurationError(`A ${kind.kind} needs a metadata.name`);
  const definition = kind.definition as CustomResourceDefinition | undefined;
  const version = definition?.spec.versions.find((each) => kind.apiVersion.endsWith(`/${each.name}`));
  const filled = withDefaults(version?.schema?.openAPIV3Schema ?? {}, object) as KubeObject;
  // Version 1 is how the runtime says "only if absent".
  const {
    uid = randomUUID(),
    resourceVersion = "2",
    generation = 1,
    creationTimestamp = defaults.now,
  } = rest;
  const metadata = {
    ...rest,
    name,
    ...(kind.namespaced && { namespace }),
    uid,
    resourceVersion,
    generation,
    creationTimestamp,
  };
  return cloneJson({ ...filled, apiVersion: kind.apiVersion, kind: kind.kind, metadata });
}
