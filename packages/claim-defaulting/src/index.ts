export { controllerName } from "./controller-name.ts";
export { type ClaimDefaulterOptions, defineClaimDefaulter } from "./defaulter.ts";
export type { Jitterer } from "./jitter.ts";
export { ingressPreset, persistentVolumeClaimPreset } from "./presets.ts";
export { type ClaimShape, crossplaneShape } from "./shape.ts";
