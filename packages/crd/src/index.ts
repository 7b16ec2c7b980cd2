export { ConversionError } from "./conversion.ts";
export { defineResource } from "./define-resource.ts";
export type {
  ResourceInput,
  ResourceKind,
  ResourceObject,
  ResourceOptions,
  DefinedStatus,
  StandardStatus,
} from "./define-resource.ts";
export { ResourceDefinitionError } from "./definition-error.ts";
export { embed, type Embeddable } from "./embed.ts";
export {
  affinitySchema,
  containerSchema,
  envVarSchema,
  labelSelectorSchema,
  quantitySchema,
  resourceRequirementsSchema,
  tolerationSchema,
} from "./generated/embeddable.ts";
export type { ResourceSchema } from "./json-schema.ts";
export { atomicMap, immutable, intOrString, listMap, listSet, type Marker, rule } from "./markers.ts";
export type { PrinterColumn } from "./printer-columns.ts";
export type { ScaleOptions } from "./scale.ts";
