export * from "@keelson/core";
export * from "@keelson/crd";
export {
  type Controller,
  type ControllerOptions,
  defineController,
  type PassOutcome,
} from "@keelson/runtime";
export { runOperator } from "./command-line.ts";
export { createLogger, type LogFormat, type LogLevel, type LogOptions } from "./logger.ts";
export { buildManifests, type ManifestOptions } from "./manifests/build.ts";
export { buildCrds } from "./manifests/crds.ts";
export type { Operator } from "./operator.ts";
export { type RunningOperator, type RunOptions, startOperator, type StartOptions } from "./start.ts";
