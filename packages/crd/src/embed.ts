import { isRecord, type JSONSchemaProps } from "@keelson/core";
import type { StandardSchemaV1 } from "@standard-schema/spec";

/** Carries a finished structural schema through the export to JSON Schema. */
export const EMBEDDED = "x-keelson-embedded";

/** The structural schema of one of Kubernetes' own types. */
export interface Embeddable<T> {
  readonly structure: JSONSchemaProps;
  /** Never set. It lets the compiler refuse a schema that is paired with another type. */
  readonly type?: (value: Required<T>) => Required<T>;
}

/** What `embed` needs of `z.custom()`. */
interface Placeholder<Self> extends StandardSchemaV1 {
  refine(check: (value: unknown) => boolean, message: string): Self;
  meta(metadata: Record<string, unknown>): Self;
}

function isIntOrString(value: unknown): boolean {
  return typeof value === "string" || Number.isInteger(value);
}

/**
 * Makes a field of one of Kubernetes' own types: `embed(z.custom<Affinity>(), affinitySchema)`.
 *
 * The API server validates and prunes the value. Parsing checks only its JSON type.
 */
export function embed<Schema extends Placeholder<Schema>>(
  placeholder: Schema,
  { structure }: NoInfer<Embeddable<StandardSchemaV1.InferOutput<Schema>>>,
): Schema {
  const checked = structure["x-kubernetes-int-or-string"]
    ? placeholder.refine(isIntOrString, "must be an integer or a string")
    : placeholder.refine(isRecord, "must be an object");
  return checked.meta({ [EMBEDDED]: structure });
}
