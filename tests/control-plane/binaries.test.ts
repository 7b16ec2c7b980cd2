import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { findBinaries, type FindBinariesOptions } from "@keelson/control-plane";
import { describe, expect, onTestFinished, test } from "vitest";
import { listen, run, scratchFolder } from "./observe.ts";

const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");
const program = (name: string) => `#!/bin/sh\necho ${name}\n`;
const architecture = process.arch === "x64" ? "amd64" : process.arch;
const kubectlPath = `/kubernetes/v1.34.3/bin/linux/${architecture}/kubectl`;

async function folderOfPrograms(names: string[], folder?: string) {
  folder ??= await scratchFolder();
  await mkdir(folder, { recursive: true });
  for (const name of names) await writeFile(join(folder, name), program(name), { mode: 0o755 });
  return folder;
}

/** A loopback server laid out like the official downloads, and an empty cache. */
async function startMirror() {
  const files = new Map<string, string | Buffer>();
  for (const name of ["kube-apiserver", "kube-controller-manager", "kubectl"]) {
    const path = kubectlPath.replace("kubectl", name);
    files.set(path, program(name)).set(`${path}.sha256`, sha256(program(name)));
  }
  const root = await scratchFolder();
  const etcd = `etcd-v3.6.5-linux-${architecture}`;
  await folderOfPrograms(["etcd", "etcdctl"], join(root, etcd));
  const { stdout: archive } = await run("tar", ["-cz", "-C", root, etcd], { encoding: "buffer" });
  files.set(`/etcd/v3.6.5/${etcd}.tar.gz`, archive);
  files.set("/etcd/v3.6.5/SHA256SUMS", `${sha256("other")}  other.zip\n${sha256(archive)}  ${etcd}.tar.gz\n`);

  const requests: string[] = [];
  const stalled = new Set<string>();
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    if (stalled.has(url)) response.write("#!");
    else response.writeHead(files.has(url) ? 200 : 404).end(files.get(url));
  });
  const base = `http://127.0.0.1:${await listen(server)}`;
  const options = {
    env: { XDG_CACHE_HOME: root },
    downloads: { kubernetes: `${base}/kubernetes`, etcd: `${base}/etcd` },
  };
  const cacheEntries = () => readdir(join(root, "keelson/control-plane"));
  return { files, requests, stalled, options, cacheEntries };
}

function findInAnotherProcess(options: FindBinariesOptions) {
  const script = `import { findBinaries } from "@keelson/control-plane"; await findBinaries(${JSON.stringify(options)});`;
  const child = spawn(
    process.execPath,
    ["--conditions=@keelson/source", "--input-type=module", "-e", script],
    {
      cwd: import.meta.dirname,
      stdio: "inherit",
    },
  );
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

describe("downloads", () => {
  test("fill the cache once, with progress, and again if it is damaged", async () => {
    const { options, requests } = await startMirror();
    const progress: string[] = [];
    const binaries = await findBinaries({ ...options, onProgress: (line) => progress.push(line) });
    for (const path of Object.values(binaries)) expect((await run(path)).stdout.trim()).toBe(basename(path));
    expect(progress.filter((line) => line.startsWith("Downloading"))).toHaveLength(4);
    expect(await findBinaries(options)).toEqual(binaries);
    expect(requests).toHaveLength(8);

    await rm(binaries.etcd);
    await findBinaries(options);
    expect(await readFile(binaries.etcd, "utf8")).toBe(program("etcd"));
  });

  test("happen once when several processes need them at the same time", async () => {
    const { options, requests, cacheEntries } = await startMirror();
    const exits = await Promise.all([1, 2, 3, 4].map(() => once(findInAnotherProcess(options), "exit")));
    expect(exits.map(([code]) => code)).toEqual([0, 0, 0, 0]);
    expect(requests).toHaveLength(8);
    expect(await cacheEntries()).toHaveLength(1);
  });

  test("are taken over by a waiting process when the first is killed", async () => {
    const { options, requests, stalled, cacheEntries } = await startMirror();
    stalled.add(kubectlPath);
    const first = findInAnotherProcess(options);
    await expect.poll(() => requests).toContain(kubectlPath);
    stalled.clear();
    const { kubectl } = await findBinaries({
      ...options,
      onProgress: (line) => line.startsWith("Waiting") && first.kill("SIGKILL"),
    });
    expect(await readFile(kubectl, "utf8")).toBe(program("kubectl"));
    await expect.poll(cacheEntries).toHaveLength(1);
  });

  test("leave nothing when cancelled", async () => {
    const { options, requests, stalled, cacheEntries } = await startMirror();
    stalled.add(kubectlPath);
    const cancel = new AbortController();
    const outcome = findBinaries({ ...options, signal: cancel.signal }).catch((error: unknown) => error);
    await expect.poll(() => requests).toContain(kubectlPath);
    cancel.abort("enough");
    expect(await outcome).toBe("enough");
    expect(await cacheEntries()).toEqual([]);
  });

  test.each([
    ["an altered program", kubectlPath, "altered", "ChecksumMismatch"],
    ["an archive with no checksum", "/etcd/v3.6.5/SHA256SUMS", "", "ChecksumMismatch"],
    ["a missing checksum file", `${kubectlPath}.sha256`, undefined, "BinariesUnavailable"],
  ])("refuse %s and cache nothing", async (_, path, content, code) => {
    const { options, files, cacheEntries } = await startMirror();
    if (content === undefined) files.delete(path);
    else files.set(path, content);
    await expect(findBinaries(options)).rejects.toMatchObject({ name: "ControlPlaneError", code });
    expect(await cacheEntries()).toEqual([]);
  });
});

describe("KUBEBUILDER_ASSETS", () => {
  async function withAssets(names: string[]) {
    const { options, requests } = await startMirror();
    const assets = await folderOfPrograms(names);
    return { assets, requests, options: { ...options, env: { ...options.env, KUBEBUILDER_ASSETS: assets } } };
  }

  test("comes before the cache", async () => {
    const { assets, options, requests } = await withAssets([
      "etcd",
      "kube-apiserver",
      "kubectl",
      "kube-controller-manager",
    ]);
    expect((await findBinaries(options)).controllerManager).toBe(join(assets, "kube-controller-manager"));
    expect(requests).toEqual([]);
  });

  test("is completed with a controller manager only when one is wanted", async () => {
    const { assets, options, requests } = await withAssets(["etcd", "kube-apiserver", "kubectl"]);
    await findBinaries({ ...options, controllerManager: false });
    expect(requests).toEqual([]);
    const { apiServer, controllerManager } = await findBinaries(options);
    expect(apiServer).toBe(join(assets, "kube-apiserver"));
    expect(await readFile(controllerManager, "utf8")).toBe(program("kube-controller-manager"));
  });

  test("is refused when it lacks etcd", async () => {
    const { options } = await withAssets(["kube-apiserver", "kubectl"]);
    await expect(findBinaries(options)).rejects.toThrow(
      /etcd is not an executable file: correct KUBEBUILDER_ASSETS/,
    );
  });
});

test("a failing micromamba is quoted, and nothing is cached", async () => {
  const root = await scratchFolder();
  await writeFile(join(root, "micromamba"), "#!/bin/sh\necho no route >&2; exit 1\n", { mode: 0o755 });
  await expect(findBinaries({ env: { PATH: root, XDG_CACHE_HOME: root } })).rejects.toThrow(
    /micromamba could not install.*no route/s,
  );
  expect(await readdir(join(root, "keelson/control-plane"))).toEqual([]);
});
