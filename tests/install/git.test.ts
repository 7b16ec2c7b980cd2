import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  globSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { parseObjects, repository } from "../support/process.ts";
import { useRegistry } from "./registry.ts";
import { ENTRY_POINTS } from "./tarballs.ts";

const registry = useRegistry();
const manifests = globSync("packages/*/package.json", { cwd: repository });

function readJson(...path: string[]) {
  return JSON.parse(readFileSync(join(...path), "utf8"));
}

/** What a user's shell would have: nothing from pnpm, Vitest or this checkout's installed tools. */
function userEnvironment(folder: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      !/^(GIT_|VITEST|KUBERNETES_|NODE_PATH|NODE_ENV|pnpm_|npm_(?!config_)|npm_config_user_agent)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    PATH: process.env.PATH?.split(":")
      .filter((path) => !path.endsWith("node_modules/.bin"))
      .join(":"),
    KUBECONFIG: join(folder, "no-kubeconfig"),
    npm_config_registry: registry.url,
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_prefer_offline: "true",
  };
}

test("the umbrella depends on all that the packages depend on, at the same versions", () => {
  const needed = manifests
    .flatMap((path) => Object.entries<string>(readJson(repository, path).dependencies ?? {}))
    .filter(([name]) => !name.startsWith("@keelson/"));
  const { dependencies, devDependencies } = readJson(repository, "package.json");
  expect(new Set(Object.entries(dependencies).map(String))).toEqual(new Set(needed.map(String)));
  expect(JSON.stringify(devDependencies)).not.toMatch(/workspace:|catalog:/);
});

test("a project created from a git URL installs, tests and builds", { timeout: 600_000 }, async (context) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "keelson-git-")));
  const [clone, project] = [join(folder, "clone"), join(folder, "mine")];
  const url = `git+${pathToFileURL(clone).href}`;
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }), 60_000);

  async function run(cwd: string, program: string, ...args: string[]) {
    const options = { cwd, env: userEnvironment(folder), signal: context.signal };
    const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
    });
    return stdout;
  }

  for (const file of (await run(repository, "git", "ls-files", "-zco", "--exclude-standard")).split("\0")) {
    if (file && existsSync(join(repository, file))) cpSync(join(repository, file), join(clone, file));
  }
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  await run(clone, "git", "init", "-q");
  await run(clone, "git", "add", "-A");
  await run(clone, "git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "-qm", "Snapshot");

  const cache = (await run(folder, "npm", "config", "get", "cache")).trim();
  onTestFinished(() => {
    // npx keeps a whole installation for each URL that it has run.
    for (const file of globSync("_npx/*/package.json", { cwd: cache })) {
      if (!readFileSync(join(cache, file), "utf8").includes(basename(folder))) continue;
      rmSync(join(cache, dirname(file)), { recursive: true, force: true });
    }
  }, 60_000);
  await run(folder, "npx", "--yes", url, "create", "mine");
  // Checked before installing: the name on the registry may be anyone's.
  expect(readJson(project, "package.json").dependencies.keelson.split("#")[0]).toBe(url);
  await run(project, "npm", "install");
  expect(registry.requests).toContain("/zod");
  const installed = Object.entries<{ resolved?: string }>(readJson(project, "package-lock.json").packages);
  expect(
    installed
      .filter(([path]) => path.includes("keelson") && !path.startsWith("node_modules/keelson/node_modules/"))
      .map(([path, { resolved }]) => [path, resolved?.split("#")[0]]),
  ).toEqual([["node_modules/keelson", url]]);
  expect(installed.filter(([path]) => path.includes("@keelson"))).toEqual([]);

  const tested = await run(project, "npm", "test");
  expect(tested).toContain("reached by an edit");
  expect(tested).toMatch(/ pass 3\b/);
  await run(project, "npm", "run", "build");
  const printed = await run(project, "npm", "run", "--silent", "manifests");
  expect(parseObjects([printed]).map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(["CustomResourceDefinition", "ServiceAccount", "Deployment"]),
  );

  const dist = join(project, "node_modules/keelson/dist");
  const filesWith = (pattern: string, text: RegExp) =>
    globSync(pattern, { cwd: dist }).filter((file) => text.test(readFileSync(join(dist, file), "utf8")));
  // With skipLibCheck, a declaration that imports a missing package would quietly become `any`.
  expect(filesWith("**/*.d.ts", /(from |import\()"@keelson\//)).toEqual([]);
  expect(filesWith("*.js", /function messageOf\(/)).toHaveLength(1);
  const imports = ENTRY_POINTS.map((name, i) => `export * as entry${i} from "keelson/${name}";`).join("");
  writeFileSync(join(project, "src/entry-points.ts"), imports);
  await run(project, "node_modules/.bin/tsc", "--noEmit");
  await run(project, process.execPath, "--input-type=module", "-e", imports);
});
