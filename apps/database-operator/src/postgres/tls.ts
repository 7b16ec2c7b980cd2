import { readFile } from "node:fs/promises";
import type { ConnectionOptions } from "node:tls";
import { failure } from "./failure.ts";
import type { ServerUrl } from "./server-url.ts";

/** TLS settings, or `false` for plain text. */
export type Transport = ConnectionOptions | false;

/** The transports to try, as libpq reads `sslmode`. The driver's own reading of it differs. */
export async function transportsFor(server: ServerUrl): Promise<{ first: Transport; fallback?: Transport }> {
  if (server.sslMode === "disable") return { first: false };
  const ca =
    server.parameters.get("sslrootcert") === "system" ? undefined : await readPem(server, "sslrootcert");
  const checksHost = server.sslMode === "verify-full";
  const tls: ConnectionOptions = {
    ca,
    cert: await readPem(server, "sslcert"),
    key: await readPem(server, "sslkey"),
    passphrase: server.parameters.get("sslpassword"),
    rejectUnauthorized: checksHost || ca !== undefined,
    ...(checksHost ? {} : { checkServerIdentity: () => undefined }),
  };
  if (server.sslMode === "allow") return { first: false, fallback: tls };
  if (server.sslMode === "prefer") return { first: tls, fallback: false };
  return { first: tls };
}

async function readPem(server: ServerUrl, parameter: string): Promise<Buffer | undefined> {
  const path = server.parameters.get(parameter);
  if (path === undefined) return undefined;
  return readFile(path).catch(() => {
    throw failure(
      "InvalidServerUrl",
      `Cannot read the file that ${parameter} names: mount it in the operator's pod`,
    );
  });
}
