import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkLayers } from "./layers.ts";

function repository(folder: string, code: string, file = "index.ts") {
  const root = mkdtempSync(join(tmpdir(), "keelson-layers-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, folder, "src"), { recursive: true });
  const dependencies = { "@keelson/core": "*", "@keelson/crd": "*", "@keelson/cli": "*" };
  writeFileSync(join(root, folder, "package.json"), JSON.stringify({ dependencies }));
  writeFileSync(join(root, folder, "src", file), code);
  return root;
}

test.each([
  ['import { a } from "@keelson/crd";', "the same layer"],
  ['import "@keelson/cli";', "a lower layer"],
  ['import type { A } from "@keelson/crd";', "the same layer"],
  ['type A = import("@keelson/crd").A;', "the same layer"],
  ['export * from "@keelson/crd/deep";', "the same layer"],
  ['export type { A } from "@keelson/crd";', "the same layer"],
  ['export * as crd from "@keelson/crd";', "the same layer"],
  ['await import("@keelson/cli");', "a lower layer"],
  ['import "../../core/src/index.ts";', "leaves its package"],
  ['import "../../client-extra/index.ts";', "leaves its package"],
  ['import "@keelson/patch";', "not a dependency"],
  ['import "@keelson/hello-operator";', "not in the layer table"],
])("refuses %s", (code, problem) => {
  expect(checkLayers(repository("packages/client", `\n${code}`))).toEqual([
    expect.stringMatching(`^packages/client/src/index.ts:2: .*${problem}`),
  ]);
});

test("allows higher layers, own files, comments, tests and an app's use of any package", () => {
  const code = 'import "@keelson/core"; import "./a.ts"; // import "@keelson/cli"';
  expect(checkLayers(repository("packages/client", code))).toEqual([]);
  expect(checkLayers(repository("packages/core", 'import "@keelson/cli";', "a.test.ts"))).toEqual([]);
  expect(checkLayers(repository("apps/any", 'import "@keelson/cli";'))).toEqual([]);
});

test("the command fails for a package missing from the table", () => {
  const cwd = repository("packages/new", "");
  const run = spawnSync(process.execPath, [join(import.meta.dirname, "layers.ts")], {
    cwd,
    encoding: "utf8",
  });
  expect(run.stdout).toContain("packages/new: add it to the layer table");
  expect(run.status).toBe(1);
});
