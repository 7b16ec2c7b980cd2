import { randomInt } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { loopback } from "./address.ts";
import type { ProgramName } from "./commands.ts";
import { ControlPlaneError, hasCode } from "./errors.ts";

export interface Ports {
  apiServer: number;
  etcd: number;
  etcdPeer: number;
}

function isFree(port: number, address: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", (cause) => {
      if (hasCode(cause, "EADDRINUSE")) return resolve(false);
      const message = `Cannot listen on ${address}: give an address of this machine`;
      reject(
        hasCode(cause, "EADDRNOTAVAIL")
          ? new ControlPlaneError("AddressUnusable", message, { cause })
          : cause,
      );
    });
    server.listen(port, address, () => server.close(() => resolve(true)));
  });
}

/** Keeps each port that the directory last used if it is free or its program still runs, and records the choice. */
export async function choosePorts(
  directory: string,
  { address, running }: { address: string; running: ProgramName[] },
): Promise<Ports> {
  const path = join(directory, "ports");
  const saved = (await readFile(path, "utf8").catch(() => "")).split(" ").map(Number);
  const chosen: number[] = [];
  async function choose(user: ProgramName): Promise<number> {
    let port = saved[chosen.length];
    const host = user === "etcd" ? loopback : address;
    const held = running.includes(user) ? port : undefined;
    while (!port || chosen.includes(port) || !(port === held || (await isFree(port, host)))) {
      // Below the range the system hands out, so no outgoing connection takes the port during a restart.
      port = randomInt(15_000, 32_768);
    }
    chosen.push(port);
    return port;
  }
  const ports = {
    apiServer: await choose("kube-apiserver"),
    etcd: await choose("etcd"),
    etcdPeer: await choose("etcd"),
  };
  if (chosen.join(" ") !== saved.join(" ")) await writeFile(path, chosen.join(" "));
  return ports;
}
