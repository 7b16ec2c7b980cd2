export { given } from "./given.ts";
export { type Reconciled, reconcileOnce, type ReconcileOnceOptions } from "./reconcile-once.ts";
export type { IntendedWrite } from "./recording-client.ts";
