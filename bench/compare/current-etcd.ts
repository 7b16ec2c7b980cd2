import { execFileSync } from "node:child_process";
import { rm, symlink } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { type ControlPlane, findBinaries, startControlPlane } from "@keelson/control-plane";

const source = resolve(import.meta.dirname, "../etcd");
const assets = resolve(import.meta.dirname, "../../.tools/current-etcd");

/**
 * A control plane on an etcd that reports a watch's progress. Only then does the API server answer a consistent list
 * from its cache, and serve streaming lists.
 */
export async function startOnCurrentEtcd(): Promise<ControlPlane> {
  execFileSync("go", ["build", "-o", join(assets, "etcd"), "."], { cwd: source, stdio: "inherit" });
  const { apiServer, kubectl } = await findBinaries({ controllerManager: false });
  for (const program of [apiServer, kubectl]) {
    const link = join(assets, basename(program));
    await rm(link, { force: true });
    await symlink(program, link);
  }
  const { KUBEBUILDER_ASSETS: before = "" } = process.env;
  process.env.KUBEBUILDER_ASSETS = assets;
  return startControlPlane({ controllerManager: false }).finally(
    () => (process.env.KUBEBUILDER_ASSETS = before),
  );
}

export function etcdVersionOf({ binaries }: ControlPlane): string {
  return /\d+\.\d+/.exec(execFileSync(binaries.etcd, ["--version"]).toString())?.[0] ?? "unknown";
}
