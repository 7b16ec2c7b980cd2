import { isUnknownKindError } from "@keelson/client";
import {
  findCause,
  isApiError,
  isConfigurationError,
  isConnectionError,
  isReconcileError,
} from "@keelson/operator";
import { JsonPatchError, JsonPathError, PatchLimitError, StrategicMergeError } from "@keelson/patch";
import { type Redactor, truncate } from "@keelson/runtime";
import { AccountError } from "../identity/index.ts";

const LONGEST_MESSAGE = 600;

/** Its message holds references and positions only. A cause is described after it. */
export class PlanError extends Error {
  override readonly name: string = "PlanError";
}

function isAboutAccess(error: unknown): error is Error {
  return (
    isApiError(error) ||
    isConnectionError(error) ||
    isUnknownKindError(error) ||
    error instanceof AccountError
  );
}

function quotesNoValue(error: unknown): error is Error {
  return (
    isAboutAccess(error) ||
    isConfigurationError(error) ||
    isReconcileError(error) ||
    [JsonPatchError, JsonPathError, PatchLimitError, StrategicMergeError].some(
      (type) => error instanceof type,
    )
  );
}

function textOf(error: unknown): string {
  if (error instanceof PlanError) {
    return error.cause === undefined ? error.message : `${error.message}: ${textOf(error.cause)}`;
  }
  if (quotesNoValue(error)) return error.message;
  if (!(error instanceof Error)) return "Unexpected failure";
  if (!("safeMessage" in error)) return `Unexpected ${error.name}`;
  const refusal = findCause(error, isAboutAccess);
  return `${String(error.safeMessage)}${refusal ? `: ${refusal.message}` : ""}`;
}

/**
 * Text for status, events and logs: never an object's body or a rendered value. Names and field paths can
 * be rendered from a Secret too, so pass a redactor that has seen what was read.
 */
export function describeFailure(error: unknown, redactor?: Redactor): string {
  const text = textOf(error);
  return truncate(redactor?.scrub(text) ?? text, LONGEST_MESSAGE);
}

/** Names the field that a failure of `step` belongs to. */
export async function inField<T>(field: string, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (cause) {
    throw new PlanError(field, { cause });
  }
}
