import { createHash } from "node:crypto";

export interface Tenant {
  /** Of both the role and the database. */
  name: string;
  /** Unique to the Database record. It proves that the operator made the role and the database. */
  marker: string;
}

/** PostgreSQL cuts longer identifiers short, with only a notice. */
export const MAX_NAME_BYTES = 63;

/** A readable name that fits PostgreSQL's limit, and stays distinct however much of it is cut. */
export function tenantName(namespace: string, claimName: string, uid: string): string {
  const hash = createHash("sha256")
    .update(JSON.stringify([namespace, claimName, uid]))
    .digest("hex")
    .slice(0, 16);
  const readable = `${namespace}_${claimName}`
    .replaceAll(/[^a-z0-9]/g, "_")
    // "pg_" is reserved, and a leading digit would need quotes wherever people type the name.
    .replace(/^(?=pg_|\d)/, "db_");
  return `${readable.slice(0, MAX_NAME_BYTES - hash.length - 1)}_${hash}`;
}
