import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { helmPath } from "../support/programs.ts";

export interface HelmCase {
  source: string;
  /** The dot, as JSON. Whole numbers arrive as int64, as they do in Kubernetes objects. */
  data?: unknown;
}

export type HelmResult = { output: string } | { error: string };

/**
 * Renders each case with `helm template`. Helm stops at the first error, so every failing case
 * costs one more run. Cases go through `tpl`, which keeps their `define`s apart and, like all
 * of Helm, blanks `<no value>`.
 */
export async function renderWithHelm(cases: readonly HelmCase[]): Promise<HelmResult[]> {
  const helm = await helmPath();
  const home = await mkdtemp(join(tmpdir(), "keelson-helm-"));
  try {
    await mkdir(join(home, "chart/templates"), { recursive: true });
    await writeFile(join(home, "chart/Chart.yaml"), "apiVersion: v2\nname: c\nversion: 1.0.0\n");
    const results: HelmResult[] = [];
    while (results.length < cases.length) {
      const pending = cases.slice(results.length, results.length + 200);
      let run = await runBatch(helm, home, pending);
      if ("outputs" in run) {
        results.push(...run.outputs);
        continue;
      }
      const { failed, error } = run;
      if (failed > 0) {
        run = await runBatch(helm, home, pending.slice(0, failed));
        if (!("outputs" in run)) throw new Error(`Helm is not repeatable: ${run.error}`);
        results.push(...run.outputs);
      }
      results.push({ error });
    }
    return results;
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

async function runBatch(
  helm: string,
  home: string,
  cases: readonly HelmCase[],
): Promise<{ outputs: HelmResult[] } | { failed: number; error: string }> {
  // One line a case, so that the line in an error names the case.
  const lines = cases.map(
    ({ source, data }) => `# case:{{ tpl ${quote(source)} ${expression(data ?? {})} | b64enc }}\n`,
  );
  await writeFile(join(home, "chart/templates/cases.yaml"), `${lines.join("")}kind: Cases\n`);
  const env = { HOME: home, KUBECONFIG: join(home, "kubeconfig"), TZ: "UTC" };
  const { stdout, failure } = await new Promise<{ stdout: string; failure?: string }>((resolve) => {
    execFile(helm, ["template", "chart"], { cwd: home, env, maxBuffer: 2 ** 28 }, (error, out, err) =>
      resolve(error ? { stdout: out, failure: err || error.message } : { stdout: out }),
    );
  });
  if (failure !== undefined) {
    const line = /cases\.yaml:(\d+)/.exec(failure)?.[1];
    if (line === undefined) throw new Error(`Helm failed outside any case: ${failure}`);
    return { failed: Number(line) - 1, error: failure.trim() };
  }
  const outputs = [...stdout.matchAll(/^# case:(.*)$/gm)].map(([, encoded = ""]) => ({
    output: Buffer.from(encoded, "base64").toString(),
  }));
  if (outputs.length !== cases.length) throw new Error(`Helm dropped cases: ${stdout}`);
  return { outputs };
}

function quote(text: string): string {
  return JSON.stringify(text.toWellFormed()).replaceAll("\ufeff", "\\ufeff");
}

/** Data is built by an expression, because Helm's values would turn every number into a float. */
function expression(value: unknown): string {
  if (value === null || value === undefined) return "(first list)";
  if (typeof value === "string") return quote(value);
  if (typeof value === "boolean") return String(value);
  if (typeof value === "bigint") return `(int64 ${value})`;
  if (Number.isSafeInteger(value)) return `(int64 ${Number(value)})`;
  if (typeof value === "number") return `(float64 "${value}")`;
  if (Array.isArray(value)) return `(list ${value.map(expression).join(" ")})`;
  const pairs = Object.entries(value).map(([key, item]) => `${quote(key)} ${expression(item)}`);
  return `(dict ${pairs.join(" ")})`;
}
