import { createClient, loadConnection } from "@keelson/client";
import type { ControlPlane } from "@keelson/control-plane";
import { type Logger, Namespace } from "@keelson/core";
import type { Command } from "commander";
import { type ConfigValues, validateConfig } from "../config/values.ts";
import { installObjects, requestToken } from "../install.ts";
import { createLogger } from "../logger.ts";
import { buildManifests } from "../manifests/build.ts";
import { typed } from "../manifests/typed.ts";
import { defaultNamespaceOf, type AnyOperator } from "../operator.ts";
import { freePort } from "../serving/server.ts";
import { launch, type RunOptions } from "../start.ts";
import { addConfigFlags } from "./config-flags.ts";
import { addRunFlags, type RunFlags, runOptionsOf } from "./flags.ts";
import { untilShutdown } from "./shutdown.ts";

const FREE_PORT = "127.0.0.1:0";

export function addDevCommand(program: Command, operator: AnyOperator): void {
  const command = program.command("dev").description("run against a throwaway local control plane");
  addRunFlags(command, { metrics: FREE_PORT, probes: FREE_PORT });
  const readConfig = addConfigFlags(command, operator.config, process.env);
  command.action((flags: RunFlags) => {
    const logger = createLogger(flags);
    return untilShutdown(logger, (signal) =>
      develop(operator, { ...runOptionsOf(flags), config: readConfig(), logger, signal }),
    );
  });
}

async function develop(
  operator: AnyOperator,
  options: RunOptions & { config: ConfigValues; logger: Logger; signal: AbortSignal },
): Promise<void> {
  const { watchNamespaces = [], config, logger, signal } = options;
  await validateConfig(operator.config, config);
  const webhookBindAddress = `127.0.0.1:${await freePort()}`;
  const webhookUrl = `https://${webhookBindAddress}`;
  const objects = [
    ...watchNamespaces.map((name) => typed(Namespace, { metadata: { name } })),
    ...buildManifests(operator, { watchNamespaces, config, webhookUrl }),
  ];
  const { startControlPlane } = await import("@keelson/control-plane");
  const onProgress = (line: string): void => logger.info(line);
  const plane = await startControlPlane({ controllerManager: false, signal, onProgress });
  try {
    const admin = createClient(await loadConnection({ kubeconfig: plane.kubeconfigPath, env: {} }));
    const account = { namespace: defaultNamespaceOf(operator), name: operator.name };
    const { registrations = [], others = [] } = Object.groupBy(objects, ({ kind }) =>
      kind?.endsWith("WebhookConfiguration") ? "registrations" : "others",
    );
    let token: string;
    try {
      await installObjects(admin, others, { signal });
      token = await requestToken(admin, account, { signal });
      // After the CRDs, because the garbage collector looks for new ones only every 30 s. Before the webhooks,
      // because its start takes writes that they would refuse while nothing serves them.
      await plane.startControllerManager();
      await installObjects(admin, registrations, { signal });
    } finally {
      admin.close();
    }

    const kubeconfig = await plane.writeKubeconfig({ token, namespace: account.namespace });
    const connection = await loadConnection({ kubeconfig, env: {} });
    signal.throwIfAborted();
    const running = launch(operator, { ...options, connection, webhookBindAddress, webhookUrl });
    // Not held back until it is ready: it may be waiting for a CRD that the user has yet to install.
    printAccess(plane);
    await running.done;
  } finally {
    await plane.stop();
  }
}

function printAccess({ kubeconfigPath, binaries }: ControlPlane): void {
  console.log("# In another terminal (Ctrl-C here stops the cluster and discards its data):");
  console.log(`export KUBECONFIG=${shellWord(kubeconfigPath)}`);
  console.log(`alias kubectl=${shellWord(shellWord(binaries.kubectl))}`);
}

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
