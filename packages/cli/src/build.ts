import { mkdir, rm, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { ConfigurationError } from "@keelson/core";
import type { Command } from "commander";
import { bundleSettings } from "./bundle-settings.ts";
import { checkEntry, entryArgument } from "./entry.ts";

const OUTPUT = "dist";

export function addBuildCommand(program: Command): void {
  program
    .command("build")
    .description("bundle an operator into dist/, which then needs only Node")
    .addArgument(entryArgument())
    .action(bundle);
}

async function bundle(entry: string): Promise<void> {
  checkEntry(entry);
  const { build } = await import("esbuild");
  const { outputFiles, metafile } = await build({
    ...bundleSettings,
    entryPoints: { main: resolve(entry) },
    absWorkingDir: process.cwd(),
    outdir: OUTPUT,
    bundle: true,
    platform: "node",
    metafile: true,
    // A failed build leaves the last good one in place.
    write: false,
  }).catch((cause: unknown) => {
    // esbuild has printed the errors that it lists.
    if (!(cause instanceof Error && "errors" in cause)) throw cause;
    throw new ConfigurationError(`Cannot build ${entry}: fix the errors above`, { cause });
  });
  const source = Object.keys(metafile.inputs).find((path) => path.startsWith(`${OUTPUT}/`));
  if (source) throw new ConfigurationError(`The build replaces ${OUTPUT}/: move ${source} out of it`);

  await rm(OUTPUT, { recursive: true, force: true });
  await mkdir(OUTPUT);
  for (const { path, contents } of outputFiles) await writeFile(path, contents);
  await writeFile(`${OUTPUT}/package.json`, '{ "type": "module" }\n');
  console.log(`Built ${OUTPUT}/main.js`);
}
