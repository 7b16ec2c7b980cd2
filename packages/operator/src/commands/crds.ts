import type { Command } from "commander";
import { buildCrds } from "../manifests/crds.ts";
import type { AnyOperator } from "../operator.ts";
import { printYaml } from "./print-yaml.ts";

export function addCrdsCommand(program: Command, operator: AnyOperator): void {
  program
    .command("crds")
    .description("print the CustomResourceDefinitions")
    .action(() => printYaml(buildCrds(operator)));
}
