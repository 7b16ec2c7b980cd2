import type { KindDescription } from "@keelson/core";
import type { Field } from "./field.ts";

export interface ServedVersion {
  group: string;
  version: string;
  description: KindDescription;
  /** The storage version, or the first served one when that is not served. It takes the plain name. */
  isMain: boolean;
  deprecation: string | undefined;
  schema: Field;
}

/** The served versions of a CRD, or of the CRDs in a list. Any other document has none. */
export function servedVersionsIn(document: Field): ServedVersion[] {
  if (!document.isMapping) return [];
  const kind = document.get("kind").value;
  if (kind === "CustomResourceDefinition") {
    const apiVersion = document.get("apiVersion");
    if (apiVersion.value !== "apiextensions.k8s.io/v1")
      throw apiVersion.mistake("must be apiextensions.k8s.io/v1");
    return servedVersionsOf(document);
  }
  if (kind === "List") return document.get("items").items().flatMap(servedVersionsIn);
  // The server leaves `kind` out of the items of a typed list.
  if (kind === "CustomResourceDefinitionList") return document.get("items").items().flatMap(servedVersionsOf);
  return [];
}

function servedVersionsOf(definition: Field): ServedVersion[] {
  const spec = definition.get("spec");
  const group = nameIn(spec.get("group"));
  const kind = nameIn(spec.get("names").get("kind"));
  const plural = nameIn(spec.get("names").get("plural"));
  const scope = spec.get("scope");
  const namespaced = scope.value === "Namespaced";
  if (!namespaced && scope.value !== "Cluster") throw scope.mistake("must be Namespaced or Cluster");

  const versions = spec.get("versions").items();
  if (versions.length === 0) throw spec.get("versions").mistake("must list a version");
  const served = versions.filter((entry) => entry.get("served").flag());
  const main = served.find((entry) => entry.get("storage").flag()) ?? served[0];
  return served.map((entry) => {
    const version = nameIn(entry.get("name"));
    const hasStatus = entry.get("subresources").get("status").isMapping;
    const schema = entry.get("schema").get("openAPIV3Schema");
    if (!schema.isMapping) throw schema.mistake("must be a mapping");
    const warning = entry.get("deprecationWarning");
    return {
      group,
      version,
      description: { apiVersion: `${group}/${version}`, kind, plural, namespaced, hasStatus },
      isMain: entry === main,
      deprecation: entry.get("deprecated").flag() ? (warning.value ? warning.text() : "") : undefined,
      schema,
    };
  });
}

function nameIn(field: Field): string {
  if (!/^[a-z\d][a-z\d.-]*$/i.test(field.text())) throw field.mistake('must be letters, digits, "-" and "."');
  return field.text();
}
