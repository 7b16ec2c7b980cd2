import type { Command } from "commander";
import { buildManifests, defaultImageOf } from "../manifests/build.ts";
import { defaultNamespaceOf, type Operator } from "../operator.ts";
import { watchNamespaceFlag } from "./flags.ts";
import { printYaml } from "./print-yaml.ts";

interface Flags {
  namespace: string;
  image: string;
  watchNamespace?: string[];
}

export function addManifestsCommand(program: Command, operator: Operator): void {
  program
    .command("manifests")
    .description('print all that "kubectl apply -f -" needs to deploy the operator')
    .option("--namespace <name>", "where the operator runs", defaultNamespaceOf(operator))
    .option("--image <reference>", "an image whose entry point is this program", defaultImageOf(operator))
    .addOption(watchNamespaceFlag())
    .action(({ namespace, image, watchNamespace }: Flags) =>
      printYaml(buildManifests(operator, { namespace, image, watchNamespaces: watchNamespace })),
    );
}
