import { createClient, loadConnection } from "@keelson/client";
import type { OperatorCommand } from "@keelson/operator";
import { OpenApiModels } from "@keelson/patch";
import { Preview } from "./preview.ts";
import { readPatches } from "./read-patches.ts";

/** Objects' text must not drive the terminal. */
function print(line: string): void {
  console.log(
    line.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`),
  );
}

export const preview: OperatorCommand = {
  name: "preview",
  description: "print what the Patches in a file would change, and write nothing",
  flags: [
    { syntax: "-f, --filename <path>", description: "YAML or JSON; - for standard input", required: true },
    {
      syntax: "--kubeconfig <path>",
      description: "default: $KUBECONFIG, else in-cluster, else ~/.kube/config",
    },
    { syntax: "--context <name>", description: "default: the kubeconfig's current context" },
    { syntax: "-n, --namespace <name>", description: "for Patches that name none (default: the context's)" },
  ],
  async run({ filename = "-", kubeconfig, context, namespace }) {
    const connection = await loadConnection({ kubeconfig, context });
    const patches = await readPatches(filename, namespace ?? connection.namespace);
    const client = createClient(connection, { userAgent: "patch-operator" });
    try {
      const report = new Preview(client, new OpenApiModels(client), print);
      for (const patch of patches) await report.showPatch(patch);
      if (report.hasFailed) process.exitCode = 1;
    } finally {
      client.close();
    }
  },
};
