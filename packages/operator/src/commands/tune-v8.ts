import { setFlagsFromString } from "node:v8";

/** Settings for a process that does nothing but run an operator. `NODE_OPTIONS` cannot carry them. */
export function tuneV8(): void {
  // Lists leave much garbage, and V8 would let the heap reach several times what is live before collecting it.
  setFlagsFromString("--heap-growing-percent=50");
  // A young generation of a few megabytes is collected sooner than threads wake to share it.
  setFlagsFromString("--no-parallel-scavenge");
}
