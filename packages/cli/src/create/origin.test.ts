import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findOrigin, parseOrigin } from "./origin.ts";

function tree(files: Record<string, object>) {
  const root = mkdtempSync(join(tmpdir(), "keelson-origin-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, value] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), JSON.stringify(value));
  }
  return root;
}

const installed = { "node_modules/keelson/package.json": { name: "keelson" } };
const lock = (resolved: string) => ({ packages: { "node_modules/keelson": { resolved } } });
const from = (root: string) => findOrigin(join(root, "node_modules/keelson/dist"));

test("prefers the locked commit to the declared URL", () => {
  const declared = { ...installed, "package.json": { dependencies: { keelson: "git+file:///clone" } } };
  expect(from(tree(declared))).toBe("git+file:///clone");
  for (const file of ["package-lock.json", "node_modules/.package-lock.json"])
    expect(from(tree({ ...declared, [file]: lock("git+file:///clone#abc") }))).toBe("git+file:///clone#abc");
});

test("makes a tarball's path absolute", () => {
  const root = tree({ ...installed, "package-lock.json": lock("file:packs/k.tgz"), "k.tgz": {} });
  expect(from(root)).toBe(`file:${root}/packs/k.tgz`);
  expect(parseOrigin("k.tgz", root)).toBe(`file:${root}/k.tgz`);
});

test("takes a checkout as a git URL", () => {
  const root = tree({ "package.json": { name: "keelson" }, ".git/HEAD": {} });
  expect(findOrigin(join(root, "packages/cli/src"))).toBe(`git+file://${root}`);
  expect(parseOrigin(".", root)).toBe(`git+file://${root}`);
});

test.each(["^0.1.0", "latest", "npm:keelson@1", ""])("never takes %j from the registry", (spec) => {
  const root = tree({ ...installed, "package.json": { dependencies: { keelson: spec } } });
  expect(() => from(root)).toThrow("--from");
  expect(() => parseOrigin(spec, root)).toThrow("not in the npm registry");
});
