import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

/** The `bin` folder of a conda-forge package, installed under `.tools` on first use. */
export async function condaPrograms(name: string, version: string): Promise<string> {
  const prefix = resolve(import.meta.dirname, "../../.tools", `${name}-${version}`);
  const done = join(prefix, ".installed");
  if (!existsSync(done)) {
    // Test files run side by side, so the first to take the lock installs for all.
    const script =
      '[ -e "$1/.installed" ] || { micromamba create -qy -p "$1" -c conda-forge "$2" && touch "$1/.installed"; }';
    await promisify(execFile)("flock", [
      `${prefix}.lock`,
      "sh",
      "-c",
      script,
      "install",
      prefix,
      `${name}=${version}`,
    ]);
  }
  return join(prefix, "bin");
}
