import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { signaturesOf, type ProgramName } from "./commands.ts";
import { hasCode } from "./errors.ts";

const reapingTimeoutMs = 3000;

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
}

/** One of a directory's programs, which need not be this process's child. */
export interface FoundProcess {
  name: ProgramName;
  pid: number;
  commandLine: string;
}

/** Empty once the process has ended. Slim Linux images have no `ps`, and macOS has no /proc. */
function commandLineOf(pid: number): string {
  try {
    const text =
      process.platform === "linux"
        ? readFileSync(`/proc/${pid}/cmdline`, "utf8")
        : execFileSync("ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" });
    return text.replaceAll("\0", " ").trim();
  } catch {
    return "";
  }
}

export function stillRuns({ pid, commandLine }: FoundProcess): boolean {
  return commandLineOf(pid) === commandLine;
}

/** A dying process loses its command line before it lets go of its ports. */
async function untilReaped(pids: number[], isDying: (pid: number) => boolean): Promise<void> {
  // Bounded, because in a container nothing may ever reap an orphan.
  const deadline = performance.now() + reapingTimeoutMs;
  while (pids.some(isDying) && performance.now() < deadline) await sleep(20);
}

/** Waits until their ports are free. Each id is checked again just before it is signalled. */
export async function killProcesses(processes: FoundProcess[]): Promise<void> {
  const pids = processes.filter(stillRuns).map(({ pid }) => pid);
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if (!hasCode(error, "ESRCH")) throw error;
    }
  }
  await untilReaped(pids, isAlive);
}

/** Replaces the record at once, so that a crash cannot lose track of a running program. */
export function recordProcesses(directory: string, pids: number[]): void {
  const path = join(directory, "pids");
  writeFileSync(`${path}.partial`, pids.join(" "));
  renameSync(`${path}.partial`, path);
}

/** The recorded processes that still run. Ids get reused, so each must have one of our programs' flags. */
export async function runningProcesses(directory: string): Promise<FoundProcess[]> {
  const recorded = await readFile(join(directory, "pids"), "utf8").catch(() => "");
  const pids = recorded
    .split(" ")
    .map(Number)
    .filter((pid) => pid > 1);
  await untilReaped(pids, (pid) => isAlive(pid) && commandLineOf(pid) === "");
  return pids.flatMap((pid) => {
    const commandLine = commandLineOf(pid);
    const name = signaturesOf(directory).find(({ flags }) => commandLine.includes(flags))?.name;
    return name ? [{ name, pid, commandLine }] : [];
  });
}
