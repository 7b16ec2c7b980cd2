import { Ingress, IngressClass, PersistentVolumeClaim, StorageClass } from "@keelson/core";
import type { ClaimDefaulterOptions } from "./defaulter.ts";

/** Fills `spec.storageClassName` while the claim is unbound. An empty name means "no class", and stays. */
export const persistentVolumeClaimPreset: ClaimDefaulterOptions<
  typeof PersistentVolumeClaim,
  typeof StorageClass
> = {
  claim: PersistentVolumeClaim,
  class: StorageClass,
  shape: {
    defaultAnnotations: [
      "storageclass.kubernetes.io/is-default-class",
      "storageclass.beta.kubernetes.io/is-default-class",
    ],
    isDecided: ({ metadata, spec }) =>
      spec?.storageClassName !== undefined ||
      Boolean(spec?.volumeName) ||
      metadata.annotations?.["volume.beta.kubernetes.io/storage-class"] !== undefined,
    // `spec.selector` selects volumes, not classes.
    selectorOf: () => undefined,
    patchFor: ({ metadata }) => ({ spec: { storageClassName: metadata.name } }),
  },
};

/** Fills `spec.ingressClassName`, which Kubernetes does only at the moment an Ingress is created. */
export const ingressPreset: ClaimDefaulterOptions<typeof Ingress, typeof IngressClass> = {
  claim: Ingress,
  class: IngressClass,
  shape: {
    defaultAnnotations: ["ingressclass.kubernetes.io/is-default-class"],
    isDecided: ({ metadata, spec }) =>
      spec?.ingressClassName !== undefined ||
      metadata.annotations?.["kubernetes.io/ingress.class"] !== undefined,
    selectorOf: () => undefined,
    patchFor: ({ metadata }) => ({ spec: { ingressClassName: metadata.name } }),
  },
};
