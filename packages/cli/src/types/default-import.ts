import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ConfigurationError, messageOf } from "@keelson/core";

type Manifest = Partial<Record<"dependencies" | "devDependencies" | "peerDependencies", object>>;

/** The name under which code in `directory` reaches Keelson, by the nearest package.json. */
export async function defaultImport(directory: string): Promise<string> {
  const path = join(directory, "package.json");
  if (existsSync(path)) return (await dependsOnUmbrella(path)) ? "keelson/operator" : "@keelson/operator";
  return dirname(directory) === directory ? "@keelson/operator" : defaultImport(dirname(directory));
}

async function dependsOnUmbrella(path: string): Promise<boolean> {
  try {
    const manifest = JSON.parse(new TextDecoder().decode(await readFile(path))) as Manifest;
    return (
      "keelson" in { ...manifest.dependencies, ...manifest.devDependencies, ...manifest.peerDependencies }
    );
  } catch (cause) {
    const problem = messageOf(cause).replaceAll(/\s+/g, " ");
    throw new ConfigurationError(`Cannot read ${path} (${problem}): mend it, or pass --import`, { cause });
  }
}
