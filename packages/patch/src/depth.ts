import { PatchLimitError } from "./errors.ts";

export const MAX_DEPTH = 200;

/** Refuses what a recursive walk could not finish, cycles included. `depth` is how deep `value` itself lies. */
export function checkDepth(value: unknown, depth = 0): void {
  if (typeof value !== "object" || value === null) return;
  if (depth >= MAX_DEPTH) throw new PatchLimitError(`Values may be nested at most ${MAX_DEPTH} levels deep`);
  for (const part of Object.values(value)) checkDepth(part, depth + 1);
}
