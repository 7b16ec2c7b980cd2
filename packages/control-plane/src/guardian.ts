import { spawn } from "node:child_process";

// Each line of input replaces the list of processes. Input ends when its writer does, however that
// dies. The script is inline so that it survives bundling, and a shell so that it costs nothing.
const script = `
trap '' INT TERM HUP
pids=
while read -r line; do
  [ "$line" = dismiss ] && exit
  pids=$line
done
[ -z "$pids" ] || kill -9 $pids
[ -z "$1" ] || rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }
`;

export interface Guardian {
  /** Replaces the list of processes to kill. */
  watch(pids: number[]): void;
  /** Ends the guardian without any cleaning up. */
  dismiss(): Promise<void>;
}

/** Starts a process that, should this one die, kills the watched processes and removes `temporaryFolder`. */
export function startGuardian(temporaryFolder = ""): Guardian {
  // Detached, so that a signal to this process's whole group spares it.
  const child = spawn("/bin/sh", ["-c", script, "keelson-guardian", temporaryFolder], {
    detached: true,
    cwd: "/",
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = new Promise<void>((resolve) =>
    child.once("exit", () => resolve()).once("error", () => resolve()),
  );
  // Writing to a guardian that has gone is harmless.
  child.stdin.on("error", () => {});
  return {
    watch: (pids) => void child.stdin.write(`${pids.join(" ")}\n`),
    dismiss() {
      child.stdin.end("dismiss\n");
      return ended;
    },
  };
}
