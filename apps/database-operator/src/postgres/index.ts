export { connectionDetails, serverIdentity } from "./server-url.ts";
export { type DatabaseServers, postgresServers } from "./servers.ts";
export { type Tenant, tenantName } from "./tenant.ts";
