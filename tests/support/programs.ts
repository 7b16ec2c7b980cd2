import { join } from "node:path";
import { condaPrograms } from "../../scripts/demo/conda.ts";

export async function helmPath(): Promise<string> {
  return join(await condaPrograms("kubernetes-helm", "4.2"), "helm");
}
