import type { Pod } from "@keelson/operator";
import { RELABEL_LABEL } from "./opt-in.ts";

/** Gives a pod that asks for it the type `spc_t`, for which the runtime does not relabel its volumes' files. */
export function skipVolumeRelabel({ metadata, spec }: Pod): void {
  if (metadata?.labels?.[RELABEL_LABEL] !== "true") return;
  // A Windows pod with SELinux options is invalid.
  if (spec?.os?.name === "windows" || !spec?.volumes?.some((volume) => volume.persistentVolumeClaim)) return;
  (spec.securityContext ??= {}).seLinuxOptions = { type: "spc_t" };
}
