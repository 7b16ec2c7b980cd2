import { once } from "node:events";
import { type ControlPlane, describeAccess, startControlPlane } from "@keelson/control-plane";
import type { Command } from "commander";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function addClusterCommand(program: Command): void {
  program
    .command("cluster")
    .description("run a throwaway local control plane, and print its KUBECONFIG")
    .action(() => withCluster({ controllerManager: true }, (_plane, stopped) => stopped));
}

/** Keeps a control plane for as long as `work` runs. `stopped` resolves once the process is told to end. */
export async function withCluster(
  { controllerManager }: { controllerManager: boolean },
  work: (plane: ControlPlane, stopped: Promise<void>) => Promise<void>,
): Promise<void> {
  const shutdown = new AbortController();
  const { signal } = shutdown;
  const stop = (): void => shutdown.abort();
  const stopped = once(signal, "abort").then(() => {});
  // Repeats are ignored: under npm, one Ctrl-C arrives twice.
  for (const name of SIGNALS) process.on(name, stop);
  let plane: ControlPlane | undefined;
  try {
    plane = await startControlPlane({ controllerManager, signal, onProgress: (line) => console.error(line) });
    console.log(describeAccess(plane));
    await work(plane, stopped);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await plane?.stop();
    for (const name of SIGNALS) process.off(name, stop);
  }
}
