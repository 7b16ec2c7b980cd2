import { type Command, InvalidArgumentError, Option } from "commander";
import { LOG_FORMATS, LOG_LEVELS } from "../logger.ts";
import { checkRunOptions, type RunOptions } from "../start.ts";

export interface RunFlags extends Omit<RunOptions, "watchNamespaces"> {
  watchNamespace?: string[];
}

export function watchNamespaceFlag(): Option {
  return new Option(
    "--watch-namespace <name>",
    "handle only this namespace; repeatable (default: all)",
  ).argParser((name: string, earlier: string[] | undefined) => [...(earlier ?? []), name]);
}

/** The flags that `run` and `dev` share. */
export function addRunFlags(command: Command): Command {
  return command
    .addOption(watchNamespaceFlag())
    .option("--selector <labels>", "reconcile only objects with these labels, such as shard=a (default: all)")
    .option("--workers <count>", "reconciles at once for each controller (default: 16)", parseCount)
    .addOption(
      new Option("--log-level <level>", "least severe level to log").choices(LOG_LEVELS).default("info"),
    )
    .addOption(new Option("--log-format <format>", "pretty on a terminal, else json").choices(LOG_FORMATS));
}

/** Checked here, so that a bad flag is reported before anything is loaded or started. */
export function runOptionsOf({
  watchNamespace,
  selector,
  workers,
  logLevel,
  logFormat,
}: RunFlags): RunOptions {
  const options = { watchNamespaces: watchNamespace, selector, workers, logLevel, logFormat };
  checkRunOptions(options);
  return options;
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Use a whole number from 1.");
  return Number(text);
}
