import { createClient, loadConnection } from "@keelson/client";
import { toMilliseconds } from "@keelson/core";
import type { Command } from "commander";
import { type AnyOperator, checkNamespace, defaultNamespaceOf } from "../operator.ts";
import { uninstall } from "../uninstall/uninstall.ts";

interface Flags {
  kubeconfig?: string;
  context?: string;
  namespace: string;
  timeout: string;
  breakConversion?: boolean;
}

export function addUninstallCommand(program: Command, operator: AnyOperator): void {
  program
    .command("uninstall")
    .description("remove the operator and its finalizers, keeping the CRDs and users' resources")
    .option("--kubeconfig <path>", "default: $KUBECONFIG, else in-cluster, else ~/.kube/config")
    .option("--context <name>", "default: the kubeconfig's current context")
    .option("--namespace <name>", "where the operator runs", checkNamespace, defaultNamespaceOf(operator))
    .option("--timeout <duration>", "how long to wait for the replicas to stop", "2m")
    .option("--break-conversion", "go on although only the stored version of a CRD will then be served")
    .action(async ({ kubeconfig, context, namespace, breakConversion = false, ...flags }: Flags) => {
      const timeout = toMilliseconds(flags.timeout);
      const client = createClient(await loadConnection({ kubeconfig, context }));
      try {
        await uninstall({ client, operator, namespace, report: console.log }, { timeout, breakConversion });
      } finally {
        client.close();
      }
    });
}
