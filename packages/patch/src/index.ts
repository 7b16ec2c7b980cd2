export { applyMergePatch, createMergePatch, type JsonPatchOperation } from "@keelson/core";
export { diff } from "./diff.ts";
export { hasDirectives } from "./directives.ts";
export { JsonPatchError, JsonPathError, PatchLimitError, StrategicMergeError } from "./errors.ts";
export { applyJsonPatch } from "./json-patch.ts";
export { compileJsonPath, jsonPath } from "./json-path.ts";
export type { MergeRules, Model } from "./model.ts";
export { OpenApiModels } from "./openapi-models.ts";
export { applyStrategicMergePatch } from "./strategic-merge.ts";
