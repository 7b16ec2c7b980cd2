/** The parts of an OpenAPI v3 schema that Kubernetes' own types use. */
export interface Schema {
  $ref?: string;
  allOf?: Schema[];
  type?: string;
  description?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  required?: string[];
  default?: unknown;
  "x-kubernetes-list-map-keys"?: string[];
  "x-kubernetes-group-version-kind"?: { group: string; version: string; kind: string }[];
}

export interface ServedKind {
  schemaId: string;
  apiVersion: string;
  kind: string;
  /** Absent for a kind that is only the body of a subresource, as TokenRequest is. */
  resource?: { plural: string; namespaced: boolean; hasStatus: boolean };
}

export interface ServedApi {
  version: string;
  schemas: Map<string, Schema>;
  kinds: ServedKind[];
}

interface Resource {
  name: string;
  kind: string;
  namespaced: boolean;
  group?: string;
  version?: string;
}

export type GetJson = <T>(path: string) => Promise<T>;

const isStable = (version: string): boolean => /^v\d+$/.test(version);

/** Reads the preferred version of every stable API group. */
export async function readServedApi(get: GetJson): Promise<ServedApi> {
  const { gitVersion } = await get<{ gitVersion: string }>("/version");
  const { groups } = await get<{ groups: { name: string; preferredVersion: { version: string } }[] }>(
    "/apis",
  );
  const schemas = new Map<string, Schema>();
  const kinds = new Map<string, ServedKind>();

  for (const { name: group, preferredVersion } of [
    { name: "", preferredVersion: { version: "v1" } },
    ...groups,
  ]) {
    const { version } = preferredVersion;
    if (!isStable(version)) continue;
    const path = group ? `/apis/${group}/${version}` : `/api/${version}`;
    const document = await get<{ components: { schemas: Record<string, Schema> } }>(`/openapi/v3${path}`);
    for (const [id, schema] of Object.entries(document.components.schemas)) schemas.set(id, schema);

    const { resources } = await get<{ resources: Resource[] }>(path);
    for (const { name, kind, namespaced, ...override } of resources) {
      const apiVersion = apiVersionOf({
        group: override.group ?? group,
        version: override.version ?? version,
      });
      const schemaId = findSchemaId(schemas, apiVersion, kind);
      if (name.includes("/")) {
        // Streaming subresources (exec, proxy) name a kind of options that has no schema.
        if (schemaId && !kinds.has(schemaId)) kinds.set(schemaId, { schemaId, apiVersion, kind });
        continue;
      }
      if (!schemaId) throw new Error(`The server lists ${apiVersion} ${kind} but publishes no schema for it`);
      const hasStatus = resources.some((other) => other.name === `${name}/status`);
      kinds.set(schemaId, { schemaId, apiVersion, kind, resource: { plural: name, namespaced, hasStatus } });
    }
  }
  return { version: gitVersion.replace(/^(v\d+\.\d+).*/, "$1"), schemas, kinds: [...kinds.values()] };
}

function apiVersionOf({ group, version }: { group: string; version: string }): string {
  return group ? `${group}/${version}` : version;
}

function findSchemaId(schemas: Map<string, Schema>, apiVersion: string, kind: string): string | undefined {
  return [...schemas].find(([, schema]) =>
    schema["x-kubernetes-group-version-kind"]?.some(
      (served) => served.kind === kind && apiVersionOf(served) === apiVersion,
    ),
  )?.[0];
}
