import { readFile, writeFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { UntypedKind } from "@keelson/core";
import type { Operator } from "@keelson/operator";

/** hello-operator's own source, with its last line exporting the operator in place of running it. */
export async function loadHello(): Promise<{ operator: Operator; Greeting: UntypedKind }> {
  const source = await readFile(join(import.meta.dirname, "../../apps/hello-operator/src/main.ts"), "utf8");
  const copy = join(import.meta.dirname, `hello-${process.pid}.tmp.mjs`);
  await writeFile(
    copy,
    `${source.replace("await runOperator(", "export const operator = (")}\nexport { Greeting };`,
  );
  try {
    return await import(pathToFileURL(copy).href);
  } finally {
    await rm(copy);
  }
}
