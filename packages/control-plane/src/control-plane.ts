import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { checkAddress, loopback } from "./address.ts";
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
 * Starts etcd, kube-apiserver and kube-controller-manager, and waits until they work.
 *
 * Guarantees: no process or temporary folder is left by a failed start, by `stop`, or (unless
 * `detached`) by the death of this process.
 */
export function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  return bringUp(options, "refuse");
}

/**
 * Makes sure that a detached control plane works in `directory`, whichever process started it.
 * Starts only the programs that have died or whose flags have changed.
 *
 * Guarantees: no program is doubled. A call that fails, is cancelled or is killed ends only what it
 * started itself, and an API server that never gets ready.
 */
export function ensureControlPlane(
  options: Omit<ControlPlaneOptions, "detached"> & { directory: string },
): Promise<ControlPlane> {
  return bringUp({ ...options, detached: true }, "adopt");
}

async function bringUp(options: ControlPlaneOptions, ifRunning: "refuse" | "adopt"): Promise<ControlPlane> {
  const { signal, onProgress, controllerManager, directory: kept, address = loopback } = options;
  checkAddress(address);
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
    if (ifRunning === "refuse" && (await runningProcesses(directory)).length > 0) {
      throw new ControlPlaneError(
        "AlreadyRunning",
        `A control plane is already running in ${directory}: stop it first, or use its kubeconfig`,
      );
    }
    const secrets = await ensureCredentials(directory);
    for (let attempt = 1; ; attempt++) {
      const found = await runningProcesses(directory);
      const ports = await choosePorts(directory, { address, running: found.map(({ name }) => name) });
      const plane = new LocalControlPlane({
        ...secrets,
        address,
        directory,
        binaries,
        ports,
        options,
        supervisor,
        async cleanUp() {
          await cleanUp();
          if (ifRunning === "adopt") await stopControlPlane(directory);
        },
      });
      try {
        await plane.boot(found);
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
    try {
      const plane = await boot();
      // Under the lock, or another caller could adopt programs that are then killed.
      if (options.detached) {
        supervisor.unref();
        await guardian.dismiss();
      }
      return plane;
    } catch (error) {
      await supervisor.killAll();
      throw error;
    } finally {
      await unlock();
    }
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
  const found = await runningProcesses(path);
  await killProcesses(found);
  await removeIfTemporary(path);
  return found.length > 0;
}
