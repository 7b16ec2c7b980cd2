import type { Command } from "commander";

export function addTypesCommand(program: Command): void {
  program.command("types").description("write typed kinds for CustomResourceDefinitions");
}
