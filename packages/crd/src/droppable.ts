import { isRecord, type JSONSchemaProps, stringifyJson } from "@keelson/core";
import { fieldSchema, itemSchema } from "./prune.ts";

/**
 * Copies a value without the parts that `keep` declines. It is asked about what an apply can drop
 * by itself: optional fields, and the items of map lists and sets.
 */
export function filterDroppable(
  schema: JSONSchemaProps | undefined,
  value: unknown,
  keep: (path: string, part: unknown) => boolean,
  path = "",
): unknown {
  if (Array.isArray(value)) {
    if ((schema?.["x-kubernetes-list-type"] ?? "atomic") === "atomic") return value;
    const keys = schema?.["x-kubernetes-list-map-keys"];
    return value.flatMap((item: unknown) => {
      const at = `${path}[${stringifyJson(keys && isRecord(item) ? keys.map((key) => item[key]) : item)}]`;
      return keep(at, item) ? [filterDroppable(itemSchema(schema), item, keep, at)] : [];
    });
  }
  if (!isRecord(value) || schema?.["x-kubernetes-map-type"] === "atomic") return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => {
      const at = `${path}.${JSON.stringify(key)}`;
      const stays = schema?.required?.includes(key) || keep(at, field);
      return stays ? [[key, filterDroppable(fieldSchema(schema, key), field, keep, at)]] : [];
    }),
  );
}

export function droppableParts(schema: JSONSchemaProps, value: unknown): Map<string, unknown> {
  const parts = new Map<string, unknown>();
  filterDroppable(schema, value, (path, part) => Boolean(parts.set(path, part)));
  return parts;
}
