import { createPrivateKey, X509Certificate } from "node:crypto";
import { isIP } from "node:net";

/** The certificates that can be read. Damaged ones are left out. */
export function readCertificates(pem = ""): X509Certificate[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}

export function writeCertificates(certificates: readonly X509Certificate[]): string {
  return [...new Set(certificates.map(String))].join("");
}

export function matchesKey(certificate: X509Certificate, key = ""): boolean {
  try {
    return certificate.checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

/** The share of its life that has passed: 1 or more once it has expired. */
export function ageOf({ validFromDate, validToDate }: X509Certificate, now: number): number {
  return (now - validFromDate.getTime()) / (validToDate.getTime() - validFromDate.getTime());
}

export function covers(certificate: X509Certificate, host: string): boolean {
  const match = isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host, { subject: "never" });
  return match !== undefined;
}

export function hostsOf({ subjectAltName = "" }: X509Certificate): string[] {
  return [...subjectAltName.matchAll(/(?:DNS|IP Address):([\w.:-]+)/g)].flatMap(([, host]) => host ?? []);
}
