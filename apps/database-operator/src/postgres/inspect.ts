import { failure } from "./failure.ts";
import type { Session } from "./session.ts";
import { MAX_NAME_BYTES, type Tenant } from "./tenant.ts";

type Presence = "absent" | "ours" | "foreign";

/** What the server has under a tenant's name. */
export interface Holdings {
  role: Presence;
  database: Presence;
  /** The administrator may become the role. */
  isMember: boolean | null;
  /** The administrator has the role's rights without becoming it. */
  inherits: boolean | null;
  /** The database takes connections, and not from PUBLIC. */
  isPrivate: boolean | null;
  isTemplate: boolean | null;
  /** A DROP DATABASE was interrupted, and can only be finished. */
  isHalfDropped: boolean | null;
}

/**
 * The role is ours if its comment is the marker, and the database if that role owns it. Each proof is
 * made in one step with its object, and a tenant can change neither, unlike its database's comment.
 */
const HOLDINGS = `
  SELECT CASE WHEN r.oid IS NULL THEN 'absent' WHEN marked THEN 'ours' ELSE 'foreign' END AS role,
         CASE WHEN d.oid IS NULL THEN 'absent' WHEN marked AND d.datdba = r.oid THEN 'ours' ELSE 'foreign' END AS database,
         pg_has_role(r.oid, CASE WHEN current_setting('server_version_num')::int < 160000 THEN 'MEMBER' ELSE 'SET' END) AS "isMember",
         pg_has_role(r.oid, 'USAGE') AS inherits,
         d.datallowconn AND NOT has_database_privilege('public', d.oid, 'CONNECT') AS "isPrivate",
         d.datistemplate AS "isTemplate",
         d.datconnlimit = -2 AS "isHalfDropped"
  FROM (SELECT $1::name AS name) wanted
  LEFT JOIN pg_roles r ON r.rolname = wanted.name
  LEFT JOIN pg_database d ON d.datname = wanted.name,
  LATERAL (SELECT shobj_description(r.oid, 'pg_authid') = $2 AS marked) proof`;

export async function inspect(session: Session, { name, marker }: Tenant): Promise<Holdings> {
  if (!name || !marker || Buffer.byteLength(name) > MAX_NAME_BYTES)
    throw failure("InvalidName", `A database needs a marker, and a name of 1 to ${MAX_NAME_BYTES} bytes`);
  const [holdings] = (await session.query<Holdings>(HOLDINGS, [name, marker])).rows;
  if (!holdings) throw failure("ServerError", "The server did not list its roles and databases");
  return holdings;
}
