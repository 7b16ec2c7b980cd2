import { type Kind, type KubeObject, type Patch, stringifyJson } from "@keelson/core";

export const PATCH_TYPES: Record<Patch["type"], string> = {
  merge: "application/merge-patch+json",
  strategic: "application/strategic-merge-patch+json",
  json: "application/json-patch+json",
  apply: "application/apply-patch+yaml",
};

/** Subresources other than `status` have kinds of their own, which the server knows. */
export function objectBody(kind: Kind, object: KubeObject, subresource: string | undefined): string {
  const complete =
    (object.apiVersion && object.kind) || (subresource !== undefined && subresource !== "status");
  if (complete) return stringifyJson(object);
  return stringifyJson({
    ...object,
    apiVersion: object.apiVersion || kind.apiVersion,
    kind: object.kind || kind.kind,
  });
}

/** The server reads an apply as YAML, which refuses these characters or takes them for line breaks. */
const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

export function patchBody(kind: Kind, patch: Patch, subresource: string | undefined): string {
  if (patch.type !== "apply") return stringifyJson(patch.body);
  return objectBody(kind, patch.body, subresource).replace(
    UNSAFE_IN_YAML,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function metadataAccept(as: "PartialObjectMetadata" | "PartialObjectMetadataList"): string {
  return `application/json;as=${as};g=meta.k8s.io;v=v1,application/json`;
}

/** Items of built-in lists come with no kind, and metadata-only objects with the wrong one. */
export function withKind(kind: Kind, object: KubeObject, metadataOnly: boolean | undefined): KubeObject {
  if (metadataOnly) return { apiVersion: kind.apiVersion, kind: kind.kind, metadata: object.metadata };
  object.apiVersion ??= kind.apiVersion;
  object.kind ??= kind.kind;
  return object;
}
