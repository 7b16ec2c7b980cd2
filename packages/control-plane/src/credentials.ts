import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ControlPlaneError } from "./errors.ts";
import type { ControlPlane } from "./types.ts";

type CredentialFile =
  | `${"ca" | "etcd-ca"}.crt`
  | `${"admin" | "apiserver" | "etcd" | "etcd-client"}.${"crt" | "key"}`
  | "service-account.key"
  | "admin.token"
  | "tokens.csv";

export function credentialPath(directory: string, file: CredentialFile): string {
  return join(directory, "pki", file);
}

async function generate(): Promise<Record<CredentialFile, string>> {
  // @peculiar/x509 needs it loaded first, and a bundler may reorder static imports.
  await import("reflect-metadata");
  const { createAuthority } = await import("./certificates.ts");
  // etcd has an authority of its own: no certificate that the cluster trusts can reach the store.
  const cluster = await createAuthority("keelson-ca");
  const store = await createAuthority("keelson-etcd-ca");
  const [admin, apiServer, etcd, etcdClient] = await Promise.all([
    cluster.issueClient("O=system:masters, CN=keelson-admin"),
    cluster.issueServer("CN=kube-apiserver"),
    store.issueServer("CN=etcd"),
    store.issueClient("CN=kube-apiserver-etcd-client"),
  ]);
  const token = randomBytes(32).toString("hex");
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return {
    "ca.crt": cluster.cert,
    "admin.crt": admin.cert,
    "admin.key": admin.key,
    "apiserver.crt": apiServer.cert,
    "apiserver.key": apiServer.key,
    "etcd-ca.crt": store.cert,
    "etcd.crt": etcd.cert,
    "etcd.key": etcd.key,
    "etcd-client.crt": etcdClient.cert,
    "etcd-client.key": etcdClient.key,
    "service-account.key": privateKey.export({ type: "sec1", format: "pem" }).toString(),
    "admin.token": token,
    "tokens.csv": `${token},keelson-admin,keelson-admin,system:masters\n`,
  };
}

/** Reads the directory's credentials. If it has none, they are made, and appear all at once. */
export async function ensureCredentials(
  directory: string,
): Promise<Pick<ControlPlane, "credentials" | "servingCertificate">> {
  const folder = join(directory, "pki");
  if (!existsSync(folder)) {
    const staging = `${folder}.partial`;
    await mkdir(staging, { recursive: true, mode: 0o700 });
    const files = Object.entries(await generate());
    await Promise.all(files.map(([name, text]) => writeFile(join(staging, name), text, { mode: 0o600 })));
    await rename(staging, folder);
  }
  const read = (file: CredentialFile): Promise<string> =>
    readFile(credentialPath(directory, file), "utf8").catch((cause: unknown) => {
      throw new ControlPlaneError(
        "DirectoryUnusable",
        `Cannot read ${file} in ${folder}: remove that folder to get new credentials`,
        { cause },
      );
    });
  return {
    credentials: {
      ca: await read("ca.crt"),
      cert: await read("admin.crt"),
      key: await read("admin.key"),
      token: await read("admin.token"),
    },
    servingCertificate: { cert: await read("apiserver.crt"), key: await read("apiserver.key") },
  };
}
