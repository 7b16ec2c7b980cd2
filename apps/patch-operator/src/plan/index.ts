export { type PreparedEntry, prepareEntry, type PreparedSource } from "./entry.ts";
export { describeFailure, PlanError } from "./failure.ts";
export { fieldManagerOf, patchOfManager } from "./field-manager.ts";
export { templateFunctions } from "./lookup.ts";
export { type Plan, type PlanContext, planTarget, type Write } from "./plan-target.ts";
export { readSources, type SourceReader } from "./sources.ts";
export { isSelected, listTargets, nameSelector, scopeOf } from "./targets.ts";
export { OperationError } from "./json-operations.ts";
