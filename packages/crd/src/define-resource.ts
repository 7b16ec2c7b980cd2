import type { Condition, CustomResourceDefinition, Kind, KubeObject, ObjectMeta } from "@keelson/core";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { ResourceDefinitionError } from "./definition-error.ts";
import type { ResourceSchema } from "./json-schema.ts";
import { buildNames, checkName, type NameOptions } from "./names.ts";
import { parseSpec } from "./validate.ts";
import { buildVersion, type VersionOptions } from "./version.ts";

export interface ResourceOptions<
  Group extends string = string,
  Version extends string = string,
  Name extends string = string,
  Spec extends ResourceSchema = ResourceSchema,
  Status extends ResourceSchema | undefined = ResourceSchema | undefined,
>
  extends NameOptions<Group, Name>, VersionOptions<Version, Spec, Status> {
  /** Default: `"Namespaced"`. */
  scope?: "Namespaced" | "Cluster";
}

interface StandardStatus {
  conditions?: Condition[];
  observedGeneration?: number;
}

type Flatten<T> = { [Key in keyof T]: T[Key] } & {};

/** The keys that are spelt out, as opposed to those of an index signature. */
type Named<T> = { [Key in keyof T as string extends Key ? never : Key]: T[Key] };

/** `z.object({})` has the type `Record<string, never>`, which would forbid the standard fields. */
type Declared<T> = T extends Record<string, never> ? Named<T> : T;

type WithStandardFields<T> = Flatten<Partial<Declared<T>> & Omit<StandardStatus, keyof Named<T>>>;

/** Status is stored as written and never parsed, so it has the schema's input type. */
export type DefinedStatus<Status> = Status extends StandardSchemaV1
  ? WithStandardFields<NonNullable<StandardSchemaV1.InferInput<Status>>>
  : StandardStatus;

/** A custom object as a reconciler sees it. */
export interface ResourceObject<ApiVersion extends string, Name extends string, Spec, Status> {
  apiVersion?: ApiVersion;
  kind?: Name;
  metadata?: ObjectMeta;
  spec: Spec;
  status?: Status;
}

/** A custom object as it is written: `spec` may be left out if it needs no field. */
export type ResourceInput<ApiVersion extends string, Name extends string, Spec, Status> = {} extends Spec
  ? Partial<ResourceObject<ApiVersion, Name, Spec, Status>>
  : ResourceObject<ApiVersion, Name, Spec, Status>;

/** A kind that brings its own CRD and validation. */
export interface ResourceKind<T extends KubeObject = KubeObject, Input = T> extends Kind<T, Input> {
  readonly definition: CustomResourceDefinition;
  /** Gives the object with its spec parsed, or throws `InvalidObjectError`. Never mutates `object`. */
  validate(object: KubeObject & { spec?: unknown }): Promise<T> | T;
}

/**
 * Derives a custom resource's type, CRD and validation from one schema.
 *
 * Throws `ResourceDefinitionError`, naming the field, for what Kubernetes cannot express.
 */
export function defineResource<
  const Group extends string,
  const Version extends string,
  const Name extends string,
  Spec extends ResourceSchema,
  Status extends ResourceSchema | undefined = undefined,
>(
  options: ResourceOptions<Group, Version, Name, Spec, Status>,
): ResourceKind<
  ResourceObject<
    `${Group}/${Version}`,
    Name,
    NonNullable<StandardSchemaV1.InferOutput<Spec>>,
    DefinedStatus<Status>
  >,
  ResourceInput<`${Group}/${Version}`, Name, StandardSchemaV1.InferInput<Spec>, DefinedStatus<Status>>
>;
export function defineResource(options: ResourceOptions): ResourceKind<KubeObject, unknown> {
  const definition = buildDefinition(options);
  const { names, scope, versions } = definition.spec;
  const structure = versions[0]?.schema?.openAPIV3Schema?.properties?.spec ?? {};
  return {
    apiVersion: `${options.group}/${options.version}`,
    kind: names.kind,
    plural: names.plural,
    namespaced: scope === "Namespaced",
    hasStatus: true,
    definition,
    validate: (object) => parseSpec(object, options.spec, structure),
  };
}

const OPTIONS = [
  "group",
  "version",
  "kind",
  "spec",
  "status",
  "scope",
  "plural",
  "shortNames",
  "categories",
  "printerColumns",
  "labels",
  "annotations",
  "rules",
  "description",
] satisfies (keyof ResourceOptions)[];

function buildDefinition(options: ResourceOptions): CustomResourceDefinition {
  const { group, kind, scope = "Namespaced", labels, annotations } = options;
  try {
    const unknown = Object.keys(options).find((key) => !OPTIONS.some((option) => option === key));
    if (unknown) throw new ResourceDefinitionError(unknown, `is not an option: use ${OPTIONS.join(", ")}`);
    if (scope !== "Namespaced" && scope !== "Cluster") {
      throw new ResourceDefinitionError("scope", 'must be "Namespaced" or "Cluster"');
    }
    const names = buildNames(options);
    checkName("version", options.version);
    const definition: CustomResourceDefinition = {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: `${names.plural}.${group}`, labels, annotations },
      spec: { group, scope, names, versions: [buildVersion(options)] },
    };
    // A reused schema leaves shared nodes, which YAML would print as aliases.
    return JSON.parse(JSON.stringify(definition));
  } catch (error) {
    if (!(error instanceof ResourceDefinitionError)) throw error;
    throw new ResourceDefinitionError(error.field, error.problem, {
      kind,
      ...("cause" in error && { cause: error.cause }),
    });
  }
}
