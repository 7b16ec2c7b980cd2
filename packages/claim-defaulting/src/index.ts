export { controllerName } from "./controller-name.ts";
export { type ClaimDefaulterOptions, defineClaimDefaulter, type Jitterer } from "./defaulter.ts";
export { ingressPreset, persistentVolumeClaimPreset } from "./presets.ts";
export { type ClaimShape, crossplaneShape } from "./shape.ts";
