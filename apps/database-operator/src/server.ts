import { keyOf, type ObjectOf, ReconcileError, type Secret } from "@keelson/operator";
import { serverIdentity } from "./postgres/index.ts";
import type { Database } from "./resources.ts";

type SecretObject = ObjectOf<typeof Secret>;

export function secretValue(secret: SecretObject | undefined, key: string): string {
  return Buffer.from(secret?.data?.[key] ?? "", "base64").toString();
}

/** The administrator's URL in a server's Secret, if it leads to the server that holds the database. */
export function adminUrlIn(secret: SecretObject | undefined, { spec }: ObjectOf<typeof Database>): string {
  const subject = `Secret ${keyOf(spec.serverSecretRef)}`;
  const url = secretValue(secret, "url");
  if (!url) {
    throw new ReconcileError(`${subject} must exist and have the key "url"`, {
      reason: "ServerSecretMissing",
    });
  }
  if (spec.server && spec.server !== serverIdentity(url)) {
    throw new ReconcileError(
      `${subject} no longer leads to ${spec.server}: point it back, or edit the Database's spec.server`,
      {
        reason: "ServerChanged",
      },
    );
  }
  return url;
}
