export { AccountError, ServiceAccountIdentity } from "./service-account.ts";
