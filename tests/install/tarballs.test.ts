import { mkdtempSync } from "node:fs";
import { cp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { ConfigMap, conditionsOf, Service } from "@keelson/core";
import { publint } from "publint";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { useCluster } from "../support/cluster.ts";
import { repository } from "../support/process.ts";
import { useRegistry } from "./registry.ts";
import { addWithPnpm, emptyProject, ENTRY_POINTS, packAll, PACKAGES, run, tarballOf } from "./tarballs.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-install-"));
const tarball = (name: string) => tarballOf(folder, name);
const registry = useRegistry();
const newProject = (name: string) => emptyProject(folder, name, registry.url);
const npm = (project: string, ...args: string[]) =>
  run(project, ["npm", ...args, "--registry", registry.url, "--prefer-offline", "--no-audit", "--no-fund"]);

beforeAll(() => packAll(folder));
afterAll(() => rm(folder, { recursive: true, force: true }));

describe.each(PACKAGES)("the tarball of %s", (name) => {
  test("carries the licence and no tests", async () => {
    const files = (await run(folder, ["tar", "-tzf", tarball(name)])).split("\n");
    expect(files).toEqual(
      expect.arrayContaining(["package/CHANGELOG.md", "package/LICENSE", "package/dist/index.js"]),
    );
    expect(files.filter((file) => /^package\/(src|dist)\/.*\.test(-d)?\./.test(file))).toEqual([]);
  });

  test("passes publint", async () => {
    const { buffer } = new Uint8Array(await readFile(tarball(name)));
    const { messages } = await publint({ pack: { tarball: buffer }, level: "warning" });
    // That rule is for packages in a registry.
    expect(messages.filter(({ code }) => code !== "LOCAL_DEPENDENCY")).toEqual([]);
  });

  test("names Keelson's packages only as the tarballs beside it", async () => {
    const manifest = JSON.parse(await run(folder, ["tar", "-xzOf", tarball(name), "package/package.json"]));
    const { dependencies, optionalDependencies, peerDependencies } = manifest;
    const ours = Object.entries({ ...dependencies, ...optionalDependencies, ...peerDependencies }).filter(
      ([dependency]) => dependency.includes("keelson"),
    );
    expect(ours).toEqual(ours.map(([each]) => [each, `file:${basename(tarball(basename(each)))}`]));
  });
});

test.concurrent.each(PACKAGES)("the types of %s pass attw", async (name) => {
  const attw = join(repository, "tests/node_modules/.bin/attw");
  const flags = ["--profile", "esm-only", "--no-definitely-typed", "--format", "json"];
  const { analysis } = JSON.parse(await run(folder, [attw, tarball(name), ...flags]));
  // attw also succeeds on a package that has no types.
  expect(analysis.types).toEqual({ kind: "included" });
});

describe("every package installs and loads", () => {
  async function expectAllToLoad(project: string) {
    const lines = ENTRY_POINTS.map((name) => `await import("@keelson/${name}"); console.log("${name}");`);
    await writeFile(join(project, "main.js"), lines.join("\n"));
    expect((await run(project, [process.execPath, "main.js"])).trim().split("\n")).toEqual(ENTRY_POINTS);
  }

  test("with npm", async () => {
    const project = await newProject("with-npm");
    await npm(project, "install", ...PACKAGES.map(tarball));
    expect(registry.requests).toContain("/zod");
    await expectAllToLoad(project);
  });

  test("with pnpm", async () => {
    const project = await newProject("with-pnpm");
    await addWithPnpm(project, folder, PACKAGES.map(tarball));
    await expectAllToLoad(project);
  });
});

describe("one tarball is named", () => {
  const workqueue = basename(tarball("workqueue"));

  test("npm takes one copy of each dependency from beside it, in a project that has moved too", async () => {
    const first = await newProject("one");
    for (const name of PACKAGES) await cp(tarball(name), tarballOf(join(first, "vendor"), name));
    await npm(first, "install", `./${tarballOf("vendor", "runtime")}`);
    const project = `${first}-moved`;
    await rename(first, project);
    await npm(project, "ci");
    await npm(project, "update");
    const { packages } = JSON.parse(await readFile(join(project, "package-lock.json"), "utf8"));
    expect(Object.keys(packages).filter((path) => path.endsWith("@keelson/core"))).toHaveLength(1);
    await run(project, [process.execPath, "--input-type=module", "-e", 'import "@keelson/runtime";']);
  });

  test.each(["npm", "pnpm"])(
    "%s names the tarball that is missing, and asks no registry",
    async (manager) => {
      const project = await newProject(`alone-${manager}`);
      await cp(tarball("workqueue"), join(project, workqueue));
      const failure = await run(project, [
        manager,
        "add",
        `./${workqueue}`,
        "--registry",
        registry.url,
      ]).catch(String);
      expect(failure).toContain(basename(tarball("core")));
      expect(registry.requests.filter((path) => path !== `/${manager}`)).toEqual([]);
    },
  );
});

describe("a part alone runs its README's example", () => {
  const cluster = useCluster();
  const namespace = "default";

  /** Installs what the example imports, checks that only `others` came along, and gives a way to run it. */
  async function installExample(part: string, others: string[], { clientNode = false } = {}) {
    const readme = await readFile(join(repository, "packages", part, "README.md"), "utf8");
    const examples = [...readme.matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code = ""]) => code);
    const example = examples.find((code) => !clientNode || code.includes("@kubernetes/client-node")) ?? "";
    const imported = PACKAGES.filter((name) => example.includes(`from "@keelson/${name}"`));
    const project = await newProject(clientNode ? `${part}-client-node` : part);
    const outside = clientNode ? ["@kubernetes/client-node@2"] : [];
    await addWithPnpm(project, folder, [...imported.map(tarball), ...outside]);

    const stored = await readdir(join(project, "node_modules/.pnpm"));
    const installed = stored.flatMap((entry) => /^@keelson\+([^@]+)@/.exec(entry)?.[1] ?? []);
    expect(installed.toSorted()).toEqual([part, ...others].toSorted());

    await writeFile(join(project, "example.ts"), example);
    const env = { HOME: project, KUBECONFIG: cluster.plane.kubeconfigPath };
    return () => run(project, [process.execPath, "example.ts"], env);
  }

  test("workqueue", async () => {
    const example = await installExample("workqueue", ["core"]);
    expect((await example()).trim().split("\n").toSorted()).toEqual([
      "default/report synced after 0 failures",
      "default/web synced after 2 failures",
    ]);
  });

  test("template", async () => {
    const example = await installExample("template", ["yaml"]);
    expect(await example()).toBe("- WEB:80\n- WEB:443\n\n");
  });

  test("patch", async () => {
    const example = await installExample("patch", ["core", "client", "yaml"]);
    expect(await example()).toMatch(/^\[ 'proxy', 'app' \]\n.*path: '\/spec\/containers\/0'/s);
  });

  test("informers", async () => {
    const example = await installExample("informers", ["core", "client", "yaml"]);
    const metadata = { namespace, name: "settings", labels: { app: "shop", tier: "web" } };
    await cluster.admin.create(ConfigMap, { metadata, data: { colour: "blue" } });
    expect(await example()).toBe("created settings\n{ colour: 'blue' } 1\n");
  });

  test("status-updater", async () => {
    const example = await installExample("status-updater", ["core", "client", "yaml"]);
    const key = { namespace, name: "web" };
    await cluster.admin.create(Service, { metadata: key, spec: { ports: [{ port: 80 }] } });
    expect(await example()).toBe("written\n");
    const service = await cluster.admin.get(Service, key);
    expect(service && conditionsOf(service)).toMatchObject([{ type: "Probed", status: "True" }]);
    expect(await example()).toBe("unchanged\n");
  });

  test("finalizers", async () => {
    const example = await installExample("finalizers", ["core", "client", "yaml"]);
    const key = { namespace, name: "photos" };
    const labels = { "example.com/bucket": "yes" };
    await cluster.admin.create(ConfigMap, { metadata: { ...key, labels } });
    expect(await example()).toBe("create bucket default/photos\n");
    await cluster.admin.delete(ConfigMap, key);
    expect(await example()).toBe("delete bucket default/photos\n");
    expect(await cluster.admin.get(ConfigMap, key)).toBeUndefined();
  });

  test.each([
    ["status-updater", "edge.example.com\n"],
    ["finalizers", "[ 'example.com/guard' ]\n"],
  ])("%s, inside a @kubernetes/client-node program", async (part, output) => {
    const example = await installExample(part, ["core", "client", "yaml"], { clientNode: true });
    expect(await example()).toBe(output);
  });
});
