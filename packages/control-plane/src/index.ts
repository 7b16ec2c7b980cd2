export { describeAccess } from "./access.ts";
export { findBinaries, type Binaries, type FindBinariesOptions } from "./binaries.ts";
export { ensureControlPlane, startControlPlane, stopControlPlane } from "./control-plane.ts";
export { ControlPlaneError, type ControlPlaneErrorCode } from "./errors.ts";
export type { ControlPlane, ControlPlaneOptions, KubeconfigOptions } from "./types.ts";
