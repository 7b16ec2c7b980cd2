import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { hasCode } from "./errors.ts";

const reapingTimeoutMs = 3000;

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
}

/** Kills processes that need not be this one's children, and waits until their ports are free. */
export async function killProcesses(pids: number[]): Promise<void> {
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if (!hasCode(error, "ESRCH")) throw error;
    }
  }
  // Bounded, because in a container nothing may ever reap an orphan.
  const deadline = performance.now() + reapingTimeoutMs;
  while (pids.some(isAlive) && performance.now() < deadline) await sleep(20);
}

export function recordProcesses(directory: string, pids: number[]): void {
  writeFileSync(join(directory, "pids"), pids.join(" "));
}

/** Empty once the process has ended. Slim Linux images have no `ps`, and macOS has no /proc. */
function commandLine(pid: number): Promise<string> {
  const text =
    process.platform === "linux"
      ? readFile(`/proc/${pid}/cmdline`, "utf8")
      : promisify(execFile)("ps", ["-ww", "-o", "args=", "-p", String(pid)]).then(({ stdout }) => stdout);
  return text.catch(() => "");
}

/** The recorded processes that still run. Ids get reused, so each must name the directory in a flag. */
export async function runningProcesses(directory: string): Promise<number[]> {
  const recorded = await readFile(join(directory, "pids"), "utf8").catch(() => "");
  const pids = recorded
    .split(" ")
    .map(Number)
    .filter((pid) => pid > 1);
  const lines = await Promise.all(pids.map(commandLine));
  return pids.filter((_, index) => lines[index]?.includes(`=${directory}${sep}`));
}
