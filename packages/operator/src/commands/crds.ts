import type { Command } from "commander";
import { buildCrds } from "../manifests/crds.ts";
import type { Operator } from "../operator.ts";
import { printYaml } from "./print-yaml.ts";

export function addCrdsCommand(program: Command, operator: Operator): void {
  program
    .command("crds")
    .description("print the CustomResourceDefinitions")
    .action(() => printYaml(buildCrds(operator)));
}
