import { fork } from "node:child_process";
import type { ControlPlane } from "@keelson/control-plane";
import { messageOf } from "@keelson/core";

const STOP_WITHIN = 5000;

export interface OperatorProcess {
  /** Resolves once the process has ended. Kills one that does not end in time. */
  stop(): Promise<void>;
}

/** Runs the operator's own `dev` command on `plane`. It installs its manifests, and ends if this process dies. */
export function startOperatorProcess(options: {
  entry: string;
  flags: readonly string[];
  plane: ControlPlane;
}): OperatorProcess {
  const { entry, flags, plane } = options;
  const child = fork(entry, ["dev", ...flags, "--parent-cluster", plane.kubeconfigPath], {
    // Out of reach of the terminal's Ctrl-C: with ours, it would be a second signal, which skips the drain.
    detached: true,
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  let stopping = false;
  const ended = new Promise<void>((resolve) => {
    child.on("error", (error) => console.error(`error: ${error.message}`));
    child.once("close", (code, signal) => {
      if (!stopping)
        console.error(`The operator ended (${signal ?? `code ${code}`}): save to start it again`);
      resolve();
    });
  });
  child.on("message", (message) => {
    if (message !== "start-controller-manager") return;
    plane.startControllerManager().then(
      // Fails only if the process has ended meanwhile.
      () => child.send("started", () => {}),
      (error: unknown) => {
        if (!stopping) console.error(`error: ${messageOf(error)}`);
        child.kill();
      },
    );
  });
  return {
    async stop() {
      stopping = true;
      child.kill();
      const timer = setTimeout(() => child.kill("SIGKILL"), STOP_WITHIN);
      await ended;
      clearTimeout(timer);
    },
  };
}
