import { existsSync } from "node:fs";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ConfigurationError } from "@keelson/core";
import type { Command } from "commander";
import { findOrigin, parseOrigin } from "./origin.ts";
import { projectFiles } from "./project.ts";

const OPERATOR_NAME = /^[a-z0-9]([a-z0-9-]{0,54}[a-z0-9])?$/;

export function addCreateCommand(program: Command): void {
  program
    .command("create")
    .description("write a new operator project")
    .argument("<name>", "names the operator and its folder")
    .option("--from <spec>", "Keelson's git URL, tarball or checkout (default: where this command came from)")
    .action(create);
}

async function create(name: string, { from }: { from?: string }): Promise<void> {
  if (!OPERATOR_NAME.test(name)) {
    throw new ConfigurationError(
      `Cannot name an operator ${JSON.stringify(name)}: use up to 56 lower-case letters, digits and inner hyphens`,
    );
  }
  if (name === "keelson") {
    throw new ConfigurationError(
      'A project cannot share the name of its dependency "keelson": choose another',
    );
  }
  if (existsSync(name) && (await readdir(name)).length > 0) {
    throw new ConfigurationError(`The folder ${name} is not empty: choose another name`);
  }
  const origin = from === undefined ? findOrigin(import.meta.dirname) : parseOrigin(from, process.cwd());
  for (const [file, text] of Object.entries(projectFiles(name, origin))) {
    const path = join(name, file);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: "wx" });
  }
  console.log(`Created ${name}. Next:\n\n  cd ${name}\n  npm install\n  npm test\n  npm run dev`);
}
