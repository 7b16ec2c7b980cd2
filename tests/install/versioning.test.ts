import { globSync } from "node:fs";
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { repository } from "../support/process.ts";
import { manifestOf, PACKAGES, run } from "./tarballs.ts";

test.each([
  { name: "workqueue", bump: "patch", apps: [] },
  { name: "template", bump: "minor", apps: ["apps/patch-operator/CHANGELOG.md"] },
])("a $bump changeset for $name bumps no other library", async ({ name, bump, apps }) => {
  const copy = await mkdtemp(join(tmpdir(), "keelson-version-"));
  onTestFinished(() => rm(copy, { recursive: true }));
  const manifests = ["package.json", "{packages,apps}/*/package.json", "{scripts,tests,bench}/package.json"];
  for (const file of globSync([...manifests, "pnpm-workspace.yaml", "scripts/changelog.ts"], {
    cwd: repository,
  })) {
    await cp(join(repository, file), join(copy, file));
  }
  const config = JSON.parse(await readFile(join(repository, ".changeset/config.json"), "utf8"));
  await mkdir(join(copy, ".changeset"));
  // To run the formatter, pnpm would first install the whole workspace.
  await writeFile(join(copy, ".changeset/config.json"), JSON.stringify({ ...config, format: false }));
  await writeFile(join(copy, ".changeset/change.md"), `---\n"@keelson/${name}": ${bump}\n---\n\nA change.\n`);

  await run(copy, [join(repository, "node_modules/.bin/changeset"), "version"]);

  expect(PACKAGES.filter((each) => manifestOf(each, copy).version !== manifestOf(each).version)).toEqual([
    name,
  ]);
  expect(await readFile(join(copy, "packages", name, "CHANGELOG.md"), "utf8")).toContain("\n- A change.");
  expect(globSync("{apps/*,scripts,tests,bench}/CHANGELOG.md", { cwd: copy })).toEqual(apps);
});
