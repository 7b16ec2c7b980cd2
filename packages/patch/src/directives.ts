import { isRecord } from "@keelson/core";
import { checkDepth } from "./depth.ts";

export const SET_ORDER = "$setElementOrder/";
export const DELETE_FROM_LIST = "$deleteFromPrimitiveList/";

export function isListDirective(key: string): boolean {
  return key.startsWith(SET_ORDER) || key.startsWith(DELETE_FROM_LIST);
}

function isDirective(key: string): boolean {
  return key === "$patch" || key === "$retainKeys" || isListDirective(key);
}

export function hasPatchDirective(value: unknown): boolean {
  return isRecord(value) && Object.hasOwn(value, "$patch");
}

/** Whether a patch says anything, at any depth, that only strategic merge understands. */
export function hasDirectives(patch: unknown): boolean {
  checkDepth(patch);
  return holdsDirective(patch);
}

function holdsDirective(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([key, part]) => isDirective(key) || holdsDirective(part));
}

/** What the server stores of a part that it takes whole: decoding drops directives. */
export function asContent(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asContent);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).filter(([key]) => !isDirective(key));
  return Object.fromEntries(fields.map(([key, part]) => [key, asContent(part)]));
}

/** Under a field that the document lacks, the server drops nulls, and each map that has any `$patch`. */
export function withoutRemovals(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => !hasPatchDirective(item)).map(withoutRemovals);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).filter(([, part]) => part !== null && !hasPatchDirective(part));
  return Object.fromEntries(fields.map(([key, part]) => [key, withoutRemovals(part)]));
}
