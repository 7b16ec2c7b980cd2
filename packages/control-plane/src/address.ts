import { isIPv4 } from "node:net";
import { ControlPlaneError } from "./errors.ts";

export const loopback = "127.0.0.1";

/** In every serving certificate. Clients check this name, so the address can change while credentials stay. */
export const serverName = "kubernetes.default.svc";

export function checkAddress(address: string): void {
  if (!isIPv4(address) || address === "0.0.0.0") {
    throw new ControlPlaneError(
      "AddressUnusable",
      `Clients cannot connect to "${address}": give one IPv4 address of this machine`,
    );
  }
}
