// Rewrites packages/core/src/generated from the OpenAPI and discovery of a real, local API server.
import { execFile } from "node:child_process";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { startControlPlane } from "@keelson/control-plane";
import { renderKinds } from "./kinds/render.ts";
import { readServedApi } from "./kinds/served-api.ts";

const run = promisify(execFile);
const directory = join(import.meta.dirname, "../packages/core/src/generated");
const plane = await startControlPlane({ controllerManager: false });

async function get<T>(path: string): Promise<T> {
  const args = ["--kubeconfig", plane.kubeconfigPath, "get", "--raw", path];
  const { stdout } = await run(plane.binaries.kubectl, args, { maxBuffer: 64 * 2 ** 20 });
  return JSON.parse(stdout);
}

const files = renderKinds(await readServedApi(get).finally(() => plane.stop()));
await rm(directory, { recursive: true, force: true });
await mkdir(directory);
for (const [name, text] of files) await writeFile(join(directory, name), text);
await run("oxfmt", [directory]);
console.log(`Wrote ${files.size} files to ${directory}`);
