import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { findBinaries } from "./binaries.ts";
import { ensureCredentials } from "./credentials.ts";
import { ControlPlaneError, hasCode } from "./errors.ts";
import { startGuardian } from "./guardian.ts";
import { LocalControlPlane } from "./local-control-plane.ts";
import { acquireLock } from "./lock.ts";
import { choosePorts } from "./ports.ts";
import { killProcesses, runningProcesses } from "./process-record.ts";
import {
  createTemporaryDirectory,
  nameTemporaryDirectory,
  openKeptDirectory,
  removeIfTemporary,
} from "./state-directory.ts";
import { Supervisor } from "./supervisor.ts";
import type { ControlPlane, ControlPlaneOptions } from "./types.ts";

const portAttempts = 5;

/**
 * Starts etcd, kube-apiserver and kube-controller-manager on loopback, and waits until they work.
 *
 * Guarantees: no process or temporary folder is left by a failed start, by `stop`, or (unless
 * `detached`) by the death of this process.
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const { signal, onProgress, controllerManager, directory: kept } = options;
  signal?.throwIfAborted();
  const binaries = await findBinaries({ signal, onProgress, controllerManager });
  const directory = kept === undefined ? await nameTemporaryDirectory() : await openKeptDirectory(kept);
  const guardian = startGuardian(kept === undefined ? directory : undefined);
  const supervisor = new Supervisor(directory, guardian);

  async function cleanUp(): Promise<void> {
    try {
      await supervisor.killAll();
      if (kept === undefined) await removeIfTemporary(directory);
    } finally {
      await guardian.dismiss();
    }
  }

  async function boot(): Promise<ControlPlane> {
    if ((await runningProcesses(directory)).length > 0) {
      throw new ControlPlaneError(
        "AlreadyRunning",
        `A control plane is already running in ${directory}: stop it first, or use its kubeconfig`,
      );
    }
    const secrets = await ensureCredentials(directory);
    for (let attempt = 1; ; attempt++) {
      const ports = await choosePorts(directory);
      const plane = new LocalControlPlane({
        ...secrets,
        directory,
        binaries,
        ports,
        options,
        supervisor,
        cleanUp,
      });
      try {
        await plane.boot();
        return plane;
      } catch (error) {
        // A port that was free when chosen can be taken before the program binds it.
        if (!hasCode(error, "PortInUse") || attempt === portAttempts) throw error;
        await supervisor.killAll();
      }
    }
  }

  try {
    if (kept === undefined) await createTemporaryDirectory(directory);
    const unlock = await acquireLock(join(directory, ".keelson-starting"), { signal });
    const plane = await boot().finally(unlock);
    if (options.detached) await guardian.dismiss();
    return plane;
  } catch (error) {
    await cleanUp();
    throw error;
  }
}

/**
 * Stops the control plane in `directory`, whichever process started it, and removes the directory
 * if it is a temporary one. Resolves to whether anything was running.
 */
export async function stopControlPlane(directory: string): Promise<boolean> {
  if (!existsSync(directory)) return false;
  const path = await realpath(directory);
  const pids = await runningProcesses(path);
  await killProcesses(pids);
  await removeIfTemporary(path);
  return pids.length > 0;
}
