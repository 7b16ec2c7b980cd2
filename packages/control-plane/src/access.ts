import type { ControlPlane } from "./types.ts";

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Shell lines that point kubectl at a throwaway control plane. */
export function describeAccess({ kubeconfigPath, binaries }: ControlPlane): string {
  return [
    "# In another terminal (Ctrl-C here stops the cluster and discards its data):",
    `export KUBECONFIG=${shellWord(kubeconfigPath)}`,
    `alias kubectl=${shellWord(shellWord(binaries.kubectl))}`,
  ].join("\n");
}
