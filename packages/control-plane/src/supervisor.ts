import { spawn, type ChildProcess } from "node:child_process";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { totalmem } from "node:os";
import { join } from "node:path";
import type { Command } from "./commands.ts";
import { ControlPlaneError } from "./errors.ts";
import type { Guardian } from "./guardian.ts";
import { killProcesses, recordProcesses, stillRuns, type FoundProcess } from "./process-record.ts";

export interface Program {
  isRunning(): boolean;
  /** An error that ends with the last lines of the program's log. */
  failure(what: string): ControlPlaneError;
  kill(): Promise<void>;
}

// The program starts only once the guardian knows its id; if this process dies first, it never does.
const startOnCue = 'read -r cue && exec "$@"';

/** Runs the programs of one directory, keeping the guardian and the process record up to date. */
export class Supervisor {
  readonly #directory: string;
  readonly #guardian: Guardian;
  readonly #running = new Map<ChildProcess, Program>();
  /** Recorded, but hidden from the guardian: they must survive a start that fails. */
  readonly #adopted = new Set<FoundProcess>();

  constructor(directory: string, guardian: Guardian) {
    this.#directory = directory;
    this.#guardian = guardian;
  }

  /** Takes over a process that runs exactly this command. One with other flags is ended, to be started afresh. */
  async adopt(found: FoundProcess | undefined, { name, args }: Command): Promise<Program | undefined> {
    if (!found) return undefined;
    const kill = (): Promise<void> => killProcesses([found]);
    if (!found.commandLine.endsWith(args.join(" "))) {
      await kill();
      return undefined;
    }
    this.#adopted.add(found);
    return {
      isRunning: () => stillRuns(found),
      failure: (what) =>
        new ControlPlaneError("StartFailed", `${name} ${what}: see ${join(this.#directory, `${name}.log`)}`),
      kill,
    };
  }

  start({ name, binary, args }: Command): Program {
    const logPath = join(this.#directory, `${name}.log`);
    const log = openSync(logPath, "a", 0o600);
    const logStart = fstatSync(log).size;
    const child = spawn("/bin/sh", ["-c", startOnCue, name, binary, ...args], {
      // Ctrl-C must not reach it: the caller may need the cluster while it shuts down.
      detached: true,
      cwd: this.#directory,
      // Nothing is inherited, as ETCD_* and proxy variables would change its behaviour. Collecting
      // less often trades memory for processor time, up to a quarter of the machine's for each.
      env: { GOGC: "400", GOMEMLIMIT: `${Math.floor(totalmem() / 4)}`, ETCD_UNSUPPORTED_ARCH: process.arch },
      stdio: ["pipe", log, log],
    });
    closeSync(log);
    const ended = new Promise<void>((resolve) => {
      const forget = (): void => {
        this.#running.delete(child);
        this.#guardian.watch(this.#pids());
        resolve();
      };
      child.once("exit", forget).once("error", forget);
    });
    const program: Program = {
      isRunning: () => this.#running.has(child),
      failure: (what) =>
        describeFailure(`${name} ${what}`, readFileSync(logPath).subarray(logStart).toString()),
      kill() {
        child.ref();
        // After SIGTERM the API server would wait a minute for open watches. etcd's log makes SIGKILL safe.
        child.kill("SIGKILL");
        return ended;
      },
    };
    this.#running.set(child, program);
    this.#guardian.watch(this.#pids());
    const adopted = [...this.#adopted].filter(stillRuns).map(({ pid }) => pid);
    recordProcesses(this.#directory, [...new Set([...adopted, ...this.#pids()])]);
    child.stdin?.on("error", () => {}).end("\n");
    return program;
  }

  /** Lets this process exit while the programs run. */
  unref(): void {
    for (const child of this.#running.keys()) child.unref();
  }

  /** Ends the programs that this supervisor started. */
  async killAll(): Promise<void> {
    await Promise.all([...this.#running.values()].map((program) => program.kill()));
  }

  #pids(): number[] {
    return [...this.#running.keys()].flatMap((child) => child.pid ?? []);
  }
}

function describeFailure(summary: string, log: string): ControlPlaneError {
  const tail = log.trimEnd().split("\n").slice(-10).join("\n");
  const code = log.includes("address already in use") ? "PortInUse" : "StartFailed";
  return new ControlPlaneError(code, `${summary}. Its log ends:\n${tail}`);
}
