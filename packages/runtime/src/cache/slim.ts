import type { Stored } from "@keelson/core";

const APPLIED: unique symbol = Symbol("applied fields");

/** By field manager, the `fieldsV1` of its apply, as text: a fifth of the memory of the parsed tree. */
type AppliedFields = Record<string, string>;

/** Drops `managedFields`, keeping out of sight only what this operator's applies need of it. */
export function slim(object: Stored, operator: string): Stored {
  if (!object.metadata.managedFields) return object;
  const { managedFields, ...metadata } = object.metadata;
  const result = { ...object, metadata };
  let applied: AppliedFields | undefined;
  for (const { manager, operation, subresource, fieldsV1 } of managedFields) {
    if (operation === "Apply" && !subresource && manager?.startsWith(`${operator}/`)) {
      (applied ??= {})[manager] = JSON.stringify(fieldsV1 ?? {});
    }
  }
  return applied ? Object.defineProperty(result, APPLIED, { value: applied }) : result;
}

export function appliedFieldsOf(object: Stored, manager: string): string | undefined {
  return (object as { [APPLIED]?: AppliedFields })[APPLIED]?.[manager];
}
