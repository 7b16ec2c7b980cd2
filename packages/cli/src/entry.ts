import { statSync } from "node:fs";
import { ConfigurationError } from "@keelson/core";
import { Argument } from "commander";

export const DEFAULT_ENTRY = "src/main.ts";

export function entryArgument(): Argument {
  return new Argument("[entry]", "the file that calls runOperator").default(DEFAULT_ENTRY);
}

export function checkEntry(entry: string): void {
  if (!statSync(entry, { throwIfNoEntry: false })?.isFile()) {
    throw new ConfigurationError(`There is no file ${entry}: name the one that calls runOperator`);
  }
}
