import type { JSONSchemaProps, ValidationRule } from "@keelson/core";
import { ResourceDefinitionError } from "./definition-error.ts";
import type { JsonSchema } from "./json-schema.ts";
import { RULE_PREFIX } from "./markers.ts";

/** Each extension that is copied as it is, with the type of field that may carry it. */
const COPIED: Record<string, string | undefined> = {
  "x-kubernetes-list-type": "array",
  "x-kubernetes-list-map-keys": "array",
  "x-kubernetes-map-type": "object",
  "x-kubernetes-embedded-resource": "object",
  "x-kubernetes-preserve-unknown-fields": undefined,
};

/** Adds the `x-kubernetes-*` keywords of `source` to its translation. */
export function withExtensions(schema: JSONSchemaProps, source: JsonSchema, field: string): JSONSchemaProps {
  const result = { ...schema };
  for (const [key, value] of Object.entries(source)) {
    if (!key.startsWith("x-kubernetes-") || !value) continue;
    if (key === "x-kubernetes-validations" || key.startsWith(RULE_PREFIX)) {
      const rules = [value].flat() as ValidationRule[];
      result["x-kubernetes-validations"] = [...(result["x-kubernetes-validations"] ?? []), ...rules];
    } else if (key === "x-kubernetes-int-or-string") {
      if (!schema[key])
        throw new ResourceDefinitionError(field, "is marked int-or-string but is not a union of the two");
    } else if (!(key in COPIED)) {
      throw new ResourceDefinitionError(field, `has ${key}, which Kubernetes does not know`);
    } else if (COPIED[key] && COPIED[key] !== schema.type) {
      throw new ResourceDefinitionError(field, `has ${key}, which only an ${COPIED[key]} may have`);
    } else Object.assign(result, { [key]: value });
  }
  return result;
}

/** Checks list types and rules, which depend on the finished schemas above and below them. */
export function checkExtensions(schema: JSONSchemaProps, field: string, unkeyedList?: string): void {
  for (const rule of schema["x-kubernetes-validations"] ?? []) {
    const problem = ruleProblem(rule, schema, unkeyedList);
    if (problem) throw new ResourceDefinitionError(field || "rules", problem);
  }
  const { items, properties, additionalProperties } = schema;
  if (items && !Array.isArray(items)) {
    const problem = listProblem(schema, items);
    if (problem) throw new ResourceDefinitionError(field, problem);
    checkExtensions(items, `${field}[]`, schema["x-kubernetes-list-type"] === "map" ? unkeyedList : field);
  }
  if (typeof additionalProperties === "object")
    checkExtensions(additionalProperties, `${field}.*`, unkeyedList);
  for (const [name, property] of Object.entries(properties ?? {})) {
    checkExtensions(property, field ? `${field}.${name}` : name, unkeyedList);
  }
}

function ruleProblem(
  { rule, message }: ValidationRule,
  schema: JSONSchemaProps,
  unkeyedList?: string,
): string | undefined {
  if (!rule?.trim()) return "has an empty CEL rule";
  if (!schema.type && !schema["x-kubernetes-int-or-string"])
    return "has a CEL rule but no type for it to check";
  if ((message ?? rule).trim().includes("\n")) return "has a CEL rule that needs a message of one line";
  if (unkeyedList && /\boldSelf\b/.test(rule)) {
    return `is compared with its old value, which needs keys on the list ${unkeyedList}: add listMap(...) there`;
  }
  return undefined;
}

function listProblem(list: JSONSchemaProps, item: JSONSchemaProps): string | undefined {
  const type = list["x-kubernetes-list-type"] ?? "atomic";
  const keys = list["x-kubernetes-list-map-keys"] ?? [];
  if (!["atomic", "set", "map"].includes(type)) return `has the list type ${type}: use atomic, set or map`;
  if ((type === "map") !== keys.length > 0)
    return "needs the list type map and its keys together: use listMap(...)";
  if (type !== "atomic" && item.nullable) return `is a ${type} list, so its items cannot be null`;
  if (type === "set" && item.type === "object" && item["x-kubernetes-map-type"] !== "atomic") {
    return "is a set of objects: use listMap(...), or mark the items atomicMap()";
  }
  if (type === "set" && (item["x-kubernetes-list-type"] ?? "atomic") !== "atomic")
    return "is a set of lists that are not atomic";
  if (new Set(keys).size < keys.length) return "names a list key twice";
  for (const key of keys) {
    const property = item.properties?.[key];
    if (!property) return `has the list key ${key}, which is not a field of its items`;
    if (property.type === "object" || property.type === "array" || property.nullable) {
      return `has the list key ${key}, which must be a string, number or boolean and never null`;
    }
    if (!item.required?.includes(key) && property.default === undefined) {
      return `has the list key ${key}, which must be required or have a default`;
    }
  }
  return undefined;
}
