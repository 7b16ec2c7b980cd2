export { AccountError, type AccountOptions, ServiceAccountIdentity } from "./service-account.ts";
