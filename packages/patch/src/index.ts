export type { JsonPatchOperation } from "@keelson/core";
export { diff } from "./diff.ts";
