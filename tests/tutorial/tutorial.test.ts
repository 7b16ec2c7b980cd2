import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { repository } from "../support/process.ts";

/** A fenced block whose first line is a comment that names its file. */
const FILE_BLOCK = /^```\w+\n(?:\/\/|#) (\S+)\n([^]*?)^```$/gm;

let project: string;

async function write(path: string, text: string) {
  await mkdir(dirname(join(project, path)), { recursive: true });
  await writeFile(join(project, path), text);
}

function node(...args: string[]) {
  return promisify(execFile)(process.execPath, args, { cwd: project, timeout: 110_000 }).then(
    ({ stdout }) => stdout,
    (error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
  );
}

beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), "keelson-tutorial-"));
  const tutorial = await readFile(join(repository, "docs/tutorial.md"), "utf8");
  for (const [, path = "", text = ""] of tutorial.matchAll(FILE_BLOCK)) await write(path, text);
  await write("package.json", JSON.stringify({ type: "module" }));
  await write(
    "tsconfig.json",
    JSON.stringify({ extends: join(repository, "tsconfig.base.json"), include: ["src", "test"] }),
  );

  // `keelson` leads to the workspace's sources, so that nothing needs building or installing.
  await write(
    "node_modules/keelson/package.json",
    JSON.stringify({ type: "module", exports: { "./*": "./*.js" } }),
  );
  for (const file of ["operator.js", "operator.d.ts", "testing.js", "testing.d.ts"]) {
    await write(`node_modules/keelson/${file}`, `export * from "@keelson/${file.split(".")[0]}";`);
  }
  for (const name of ["@keelson", "zod"])
    await symlink(join(repository, "tests/node_modules", name), join(project, "node_modules", name));
  await symlink(join(repository, "node_modules/@types"), join(project, "node_modules/@types"));
});
afterAll(() => rm(project, { recursive: true, force: true }));

test("the tutorial's files compile together", async () => {
  expect(await node(join(repository, "node_modules/typescript/bin/tsc"))).toBe("");
});

test("the tutorial's tests pass", async () => {
  const output = await node(
    "--conditions=@keelson/source",
    "--test",
    "--test-reporter=tap",
    "test/operator.test.ts",
  );
  expect(output).toContain("# pass 3\n");
});
