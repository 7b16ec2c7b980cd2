export { finalize, type FinalizerHooks, type FinalizeState } from "./finalize.ts";
export {
  addFinalizer,
  type FinalizerOptions,
  type FinalizerUpdate,
  hasFinalizer,
  removeFinalizer,
} from "./finalizer-list.ts";
