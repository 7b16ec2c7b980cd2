// `./run explore`: runs apps.test.ts with no budget.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "@keelson/core";
import { findExplorations } from "./catalogue.ts";
import type { Request } from "./exploration.ts";

const USAGE = `Usage: ./run explore [APP[/PART]...] [--seed N] [--match REGEXP] [--only FAILURE]
The parts: ${findExplorations([])
  .map(({ name }) => name)
  .join(", ")}`;

function readRequest(): Request {
  const { positionals: names, values } = parseArgs({
    allowPositionals: true,
    options: { seed: { type: "string" }, match: { type: "string" }, only: { type: "string" } },
  });
  const { seed = "0", match, only } = values;
  const unknown = names.find((name) => findExplorations([name]).length === 0);
  if (unknown !== undefined) throw new Error(`There is no "${unknown}" to explore`);
  if (!/^\d+$/.test(seed)) throw new Error("--seed takes a whole number");
  if (only !== undefined && findExplorations(names).length > 1)
    throw new Error("--only needs one part, such as webapp/faults");
  return { names, seed: Number(seed), match: match && new RegExp(match).source, only };
}

function main(): number {
  let request: Request;
  try {
    request = readRequest();
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 2;
  }
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project=cluster", "--reporter=verbose"];
  const { status } = spawnSync(process.execPath, [...vitest, "tests/explored/apps.test.ts"], {
    cwd: resolve(import.meta.dirname, "../.."),
    env: { ...process.env, EXPLORE: JSON.stringify(request) },
    stdio: "inherit",
  });
  return status ?? 1;
}

process.exitCode = main();
