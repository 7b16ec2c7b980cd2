import { execFile } from "node:child_process";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import type { Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { ControlPlane } from "@keelson/control-plane";
import { onTestFinished } from "vitest";

export const run = promisify(execFile);

type Access = Pick<ControlPlane, "binaries" | "directory" | "kubeconfigPath">;

export async function kubectl(access: Access, args: string, input?: object): Promise<string> {
  const flags = [
    `--kubeconfig=${access.kubeconfigPath}`,
    `--cache-dir=${join(access.directory, "kubectl-cache")}`,
  ];
  const result = run(access.binaries.kubectl, [...flags, ...args.split(" ")]);
  result.child.stdin?.end(JSON.stringify(input));
  return (await result).stdout.trim();
}

/** The command lines of the live processes that mention `text`. */
export async function processesNaming(text: string): Promise<string[]> {
  const { stdout } = await run("ps", ["-A", "-ww", "-o", "args="]);
  return stdout.split("\n").filter((line) => line.includes(text));
}

/** A folder for one test, with a name that a careless shell command would break on. */
export async function scratchFolder(): Promise<string> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "keelson test's $x,")));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Listens on loopback until the test ends, and returns the port. */
export async function listen(server: Server, port = 0): Promise<number> {
  onTestFinished(() => void server.close());
  await new Promise<void>((resolve) => server.listen(port, "127.0.0.1", resolve));
  const address = server.address();
  if (typeof address !== "object" || !address) throw new Error("Not listening on a port");
  return address.port;
}
