import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { ConfigurationError, messageOf } from "@keelson/core";
import type { Command } from "commander";
import { defaultImport } from "./default-import.ts";
import { renderModule } from "./render-module.ts";
import type { ServedVersion } from "./served-versions.ts";
import { readCluster, readSource } from "./sources.ts";

interface TypesOptions {
  cluster?: true | string[];
  kubeconfig?: string;
  context?: string;
  out?: string;
  import?: string;
}

export function addTypesCommand(program: Command): void {
  program
    .command("types")
    .description("write typed kinds for CustomResourceDefinitions, from files or a cluster")
    .argument("[files...]", "YAML or JSON files; - is standard input")
    .option("--cluster [names...]", "read the cluster's CRDs: all, or those with these names or groups")
    .option("--kubeconfig <file>", "with --cluster, the kubeconfig to use")
    .option("--context <name>", "with --cluster, the context to use")
    .option("--out <file>", "write to this file instead of standard output")
    .option("--import <module>", "where defineKind comes from (default: by the nearest package.json)")
    .action(writeTypes);
}

async function writeTypes(files: string[], options: TypesOptions): Promise<void> {
  checkUsage(files, options);
  const { cluster, kubeconfig, context, out } = options;
  const versions: ServedVersion[] = [];
  for (const file of new Set(files)) versions.push(...(await readSource(file)));
  if (cluster)
    versions.push(...(await readCluster(cluster === true ? [] : cluster, { kubeconfig, context })));
  if (versions.length === 0) {
    const searched = cluster ? [...files, "the cluster"] : files;
    throw new ConfigurationError(
      `No CustomResourceDefinition with a served version in ${searched.join(", ")}`,
    );
  }

  const directory = resolve(out === undefined ? "." : dirname(out));
  const code = renderModule(versions, options.import ?? (await defaultImport(directory)));
  if (out === undefined) {
    process.stdout.write(code);
    return;
  }
  try {
    await mkdir(directory, { recursive: true });
    await writeFile(out, code);
  } catch (cause) {
    throw new ConfigurationError(`Cannot write ${out}: ${messageOf(cause)}`, { cause });
  }
}

function checkUsage(files: string[], { cluster, kubeconfig, context, out }: TypesOptions): void {
  if (!cluster && (kubeconfig ?? context) !== undefined) {
    throw new ConfigurationError("--kubeconfig and --context need --cluster");
  }
  if (!cluster && files.length === 0) {
    throw new ConfigurationError("Name CRD files, or - for standard input, or pass --cluster");
  }
  if (out !== undefined && files.some((file) => resolve(file) === resolve(out))) {
    throw new ConfigurationError(`--out would overwrite the input ${out}: choose another file`);
  }
}
