import type { Command } from "commander";
import { validateConfig } from "../config/values.ts";
import { buildManifests, defaultImageOf } from "../manifests/build.ts";
import { type AnyOperator, defaultNamespaceOf } from "../operator.ts";
import { addConfigFlags } from "./config-flags.ts";
import { selectorFlag, watchNamespaceFlag } from "./flags.ts";
import { printYaml } from "./print-yaml.ts";
import { webhookUrlFlag } from "./webhook-flags.ts";

interface Flags {
  namespace: string;
  image: string;
  watchNamespace?: string[];
  selector?: string;
  webhookUrl?: string;
}

export function addManifestsCommand(program: Command, operator: AnyOperator): void {
  const command = program
    .command("manifests")
    .description('print all that "kubectl apply -f -" needs to deploy the operator')
    .option("--namespace <name>", "where the operator runs", defaultNamespaceOf(operator))
    .option("--image <reference>", "an image whose entry point is this program", defaultImageOf(operator))
    .addOption(watchNamespaceFlag())
    .addOption(selectorFlag())
    .addOption(webhookUrlFlag());
  // Flags only: a secret in the shell's environment must not end up in the output unasked.
  const readConfig = addConfigFlags(command, operator.config);
  command.action(async ({ namespace, image, watchNamespace, selector, webhookUrl }: Flags) => {
    const config = readConfig();
    const objects = buildManifests(operator, {
      namespace,
      image,
      watchNamespaces: watchNamespace,
      selector,
      config,
      webhookUrl,
    });
    await validateConfig(operator.config, config);
    await printYaml(objects);
  });
}
