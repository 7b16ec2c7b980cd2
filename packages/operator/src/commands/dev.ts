import { createClient, loadConnection } from "@keelson/client";
import type { ControlPlane } from "@keelson/control-plane";
import { Namespace } from "@keelson/core";
import type { Command } from "commander";
import { installObjects, requestToken } from "../install.ts";
import { createLogger } from "../logger.ts";
import { buildManifests } from "../manifests/build.ts";
import { typed } from "../manifests/typed.ts";
import { defaultNamespaceOf, type Operator } from "../operator.ts";
import { type RunOptions, startOperator } from "../start.ts";
import { addRunFlags, type RunFlags, runOptionsOf } from "./flags.ts";
import { untilShutdown } from "./shutdown.ts";

export function addDevCommand(program: Command, operator: Operator): void {
  const command = program.command("dev").description("run against a throwaway local control plane");
  addRunFlags(command).action((flags: RunFlags) =>
    untilShutdown((signal) => develop(operator, runOptionsOf(flags), signal)),
  );
}

async function develop(operator: Operator, options: RunOptions, signal: AbortSignal): Promise<void> {
  const { watchNamespaces = [] } = options;
  const objects = [
    ...watchNamespaces.map((name) => typed(Namespace, { metadata: { name } })),
    ...buildManifests(operator, { watchNamespaces }),
  ];
  const logger = createLogger(options);
  const { startControlPlane } = await import("@keelson/control-plane");
  const onProgress = (line: string): void => logger.info(line);
  const plane = await startControlPlane({ controllerManager: false, signal, onProgress });
  try {
    const admin = createClient(await loadConnection({ kubeconfig: plane.kubeconfigPath, env: {} }));
    const account = { namespace: defaultNamespaceOf(operator), name: operator.name };
    const token = await installObjects(admin, objects, { signal })
      .then(() => requestToken(admin, account, { signal }))
      .finally(() => admin.close());
    // Started last, because the garbage collector looks for new CRDs only every 30 s.
    await plane.startControllerManager();

    const kubeconfig = await plane.writeKubeconfig({ token, namespace: account.namespace });
    const connection = await loadConnection({ kubeconfig, env: {} });
    signal.throwIfAborted();
    const running = startOperator(operator, { ...options, connection, logger, signal });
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
