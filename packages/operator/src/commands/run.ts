import { loadConnection } from "@keelson/client";
import type { Command } from "commander";
import type { Operator } from "../operator.ts";
import { startOperator } from "../start.ts";
import { addRunFlags, type RunFlags, runOptionsOf } from "./flags.ts";
import { untilShutdown } from "./shutdown.ts";

interface Flags extends RunFlags {
  kubeconfig?: string;
  context?: string;
}

export function addRunCommand(program: Command, operator: Operator): void {
  const command = program
    .command("run")
    .description("run against the kubeconfig's cluster, or the one this pod is in")
    .option("--kubeconfig <path>", "default: $KUBECONFIG, else in-cluster, else ~/.kube/config")
    .option("--context <name>", "default: the kubeconfig's current context");
  addRunFlags(command).action((flags: Flags) =>
    untilShutdown(async (signal) => {
      const options = runOptionsOf(flags);
      const connection = await loadConnection({ kubeconfig: flags.kubeconfig, context: flags.context });
      signal.throwIfAborted();
      await startOperator(operator, { ...options, connection, signal }).done;
    }),
  );
}
