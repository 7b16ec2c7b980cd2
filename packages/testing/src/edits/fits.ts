import { isRecord, type JSONSchemaProps } from "@keelson/core";

/** With what `allOf` demands moved up, such as the values of a nullable enum. */
export function flattened({ allOf = [], ...schema }: JSONSchemaProps): JSONSchemaProps {
  return Object.assign({}, ...allOf.map(flattened), schema);
}

/** Whether a value has a schema's types, fields and enum values. Whether it is valid is for the server to say. */
export function fits(schema: JSONSchemaProps, value: unknown): boolean {
  const { type, properties, items, additionalProperties, enum: values, required = [] } = flattened(schema);
  if (value === null) return schema.nullable === true;
  if (values) return values.includes(value);
  if (Array.isArray(value))
    return type === "array" && value.every((item) => !isRecord(items) || fits(items, item));
  if (!isRecord(value)) return type === "integer" ? Number.isInteger(value) : !type || type === typeof value;
  const fitsField = ([key, each]: [string, unknown]): boolean => {
    const inner = properties?.[key] ?? additionalProperties;
    return isRecord(inner)
      ? fits(inner, each)
      : !properties || schema["x-kubernetes-preserve-unknown-fields"] === true;
  };
  return (
    (!type || type === "object") &&
    required.every((key) => key in value) &&
    Object.entries(value).every(fitsField)
  );
}
