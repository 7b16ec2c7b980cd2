import { randomInt } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { hasCode } from "./errors.ts";

export interface Ports {
  apiServer: number;
  etcd: number;
  etcdPeer: number;
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", (error) => (hasCode(error, "EADDRINUSE") ? resolve(false) : reject(error)));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}

/** Keeps each port that the directory last used if it is still free, and records the choice. */
export async function choosePorts(directory: string): Promise<Ports> {
  const path = join(directory, "ports");
  const saved = (await readFile(path, "utf8").catch(() => "")).split(" ").map(Number);
  const chosen: number[] = [];
  async function choose(): Promise<number> {
    let port = saved[chosen.length];
    while (!port || chosen.includes(port) || !(await isFree(port))) {
      // Below the range the system hands out, so no outgoing connection takes the port during a restart.
      port = randomInt(15_000, 32_768);
    }
    chosen.push(port);
    return port;
  }
  const ports = { apiServer: await choose(), etcd: await choose(), etcdPeer: await choose() };
  await writeFile(path, chosen.join(" "));
  return ports;
}
