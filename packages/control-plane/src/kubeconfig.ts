import { rename, writeFile } from "node:fs/promises";
import { serverName } from "./address.ts";

interface Access {
  server: string;
  ca: string;
  user: { token: string } | { cert: string; key: string };
  namespace?: string;
  /** For an address that the serving certificate does not list. */
  verifyByName: boolean;
}

const base64 = (text: string): string => Buffer.from(text).toString("base64");

/** Writes a self-contained kubeconfig, as JSON, which every YAML reader accepts. */
export async function saveKubeconfig(
  path: string,
  { server, ca, user, namespace, verifyByName }: Access,
): Promise<void> {
  const name = "keelson";
  const identity =
    "token" in user
      ? { token: user.token }
      : { "client-certificate-data": base64(user.cert), "client-key-data": base64(user.key) };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [
      {
        name,
        cluster: {
          server,
          "certificate-authority-data": base64(ca),
          "tls-server-name": verifyByName ? serverName : undefined,
        },
      },
    ],
    users: [{ name, user: identity }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  };
  await writeFile(`${path}.partial`, `${JSON.stringify(config, undefined, 2)}\n`, { mode: 0o600 });
  await rename(`${path}.partial`, path);
}
