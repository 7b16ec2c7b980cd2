export type { CaBundleTarget, TrustOptions } from "./ca-bundles.ts";
export { DirectoryCertificates, type DirectoryCertificatesOptions } from "./directory-certificates.ts";
export { SecretCertificates, type SecretCertificatesOptions } from "./secret-certificates.ts";
