import type { ControlPlane } from "@keelson/control-plane";
import type { Command } from "commander";
import { withCluster } from "../cluster.ts";
import { checkEntry, DEFAULT_ENTRY, entryArgument } from "../entry.ts";
import { type OperatorProcess, startOperatorProcess } from "./operator-process.ts";
import { watchSource } from "./watch-source.ts";

export function addDevCommand(program: Command): void {
  program
    .command("dev")
    .description("run an operator on a local control plane, and reload it on save")
    .addArgument(entryArgument())
    .argument("[flags...]", "for the operator's own dev command")
    .allowUnknownOption()
    .action((first: string, rest: string[]) => {
      const [entry, flags] = first.startsWith("-") ? [DEFAULT_ENTRY, [first, ...rest]] : [first, rest];
      checkEntry(entry);
      return withCluster({ controllerManager: false }, (plane, stopped) =>
        reloadOnSave({ entry, flags, plane }, stopped),
      );
    });
}

/** Guarantees: never two operators at once, and the last one started has the last source that parsed. */
async function reloadOnSave(
  options: { entry: string; flags: string[]; plane: ControlPlane },
  stopped: Promise<void>,
): Promise<void> {
  let running: OperatorProcess | undefined;
  let reloads = Promise.resolve();
  let wanted = false;
  const reload = async (): Promise<void> => {
    if (!wanted) return;
    if (running) console.error("Reloading");
    await running?.stop();
    if (wanted) running = startOperatorProcess(options);
    wanted = false;
  };
  const stopWatching = await watchSource(options.entry, (parses) => {
    if (!parses) return console.error("Not reloaded: fix the error above and save");
    wanted = true;
    reloads = reloads.then(reload);
  });
  await stopped;
  stopWatching();
  wanted = false;
  await reloads;
  await running?.stop();
}
