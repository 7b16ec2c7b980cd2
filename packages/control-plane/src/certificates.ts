// oxlint-disable-next-line import/no-unassigned-import -- @peculiar/x509 needs it loaded first
import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";

export interface KeyPair {
  cert: string;
  key: string;
}

export interface Authority {
  cert: string;
  /** Issues a certificate for both ends of a connection on loopback. */
  issueServer(subject: string): Promise<KeyPair>;
  issueClient(subject: string): Promise<KeyPair>;
}

// Elliptic keys take a millisecond to make and are the cheapest to shake hands with.
const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const day = 86_400_000;

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
}

/** The authority's own key is never exported, so nothing can be issued after this process forgets it. */
export async function createAuthority(name: string): Promise<Authority> {
  const keys = await generateKeys();
  const common = {
    notBefore: new Date(Date.now() - day),
    notAfter: new Date(Date.now() + 3650 * day),
    signingAlgorithm: algorithm,
  };
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: `CN=${name}`,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });

  async function issue(subject: string, extensions: x509.Extension[]): Promise<KeyPair> {
    const { publicKey, privateKey } = await generateKeys();
    const certificate = await x509.X509CertificateGenerator.create({
      ...common,
      subject,
      issuer: root.subject,
      publicKey,
      signingKey: keys.privateKey,
      extensions: [
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
        ...extensions,
      ],
    });
    return {
      cert: `${certificate.toString("pem")}\n`,
      key: KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
    };
  }

  const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
  return {
    cert: `${root.toString("pem")}\n`,
    issueClient: (subject) => issue(subject, [new x509.ExtendedKeyUsageExtension([clientAuth])]),
    issueServer: (subject) =>
      issue(subject, [
        new x509.ExtendedKeyUsageExtension([serverAuth, clientAuth]),
        new x509.SubjectAlternativeNameExtension([
          { type: "ip", value: "127.0.0.1" },
          { type: "ip", value: "::1" },
          { type: "dns", value: "localhost" },
          { type: "dns", value: "kubernetes.default.svc" },
        ]),
      ]),
  };
}
