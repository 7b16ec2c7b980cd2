import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { findBinaries, startControlPlane, stopControlPlane } from "@keelson/control-plane";
import { build } from "tsup";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { kubectl, listen, processesNaming, run, scratchFolder } from "./observe.ts";

const parentSource = join(import.meta.dirname, "parent.ts");
const fromSource = ["--conditions=@keelson/source", parentSource];

beforeAll(async () => {
  await findBinaries();
});

async function useTemporaryRoot() {
  const root = await scratchFolder();
  vi.stubEnv("TMPDIR", root);
  onTestFinished(() => void vi.unstubAllEnvs());
  return root;
}

function startParent(args: string[]) {
  const parent = spawn(process.execPath, args, { detached: true, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void parent.kill("SIGKILL"));
  return parent;
}

test("nothing is left when the whole process group of a bundled parent is killed", async () => {
  const outDir = await scratchFolder();
  await build({
    config: false,
    entry: { parent: parentSource },
    outDir,
    outExtension: () => ({ js: ".mjs" }),
    format: "esm",
    target: "node22",
    noExternal: [/.*/],
    splitting: false,
    minify: true,
    silent: true,
    esbuildOptions: (options) => void (options.conditions = ["@keelson/source"]),
  });
  const root = await useTemporaryRoot();
  const parent = startParent([join(outDir, "parent.mjs")]);
  await once(parent.stdout, "data");
  expect(await processesNaming(`=${root}`)).toHaveLength(3);

  process.kill(-Number(parent.pid), "SIGKILL");
  await expect.poll(() => processesNaming(root)).toEqual([]);
  expect(await readdir(root)).toEqual([]);
});

test("nothing is left when the parent is killed before a detached start completes", async () => {
  const root = await useTemporaryRoot();
  const parent = startParent([...fromSource, '{"detached":true}']);
  await expect.poll(() => processesNaming(`--data-dir=${root}`)).toHaveLength(1);
  parent.kill("SIGKILL");
  await expect.poll(() => processesNaming(root)).toEqual([]);
  expect(await readdir(root)).toEqual([]);
});

test("a detached control plane outlives its parent, and its directory is reused", async () => {
  const directory = await scratchFolder();
  onTestFinished(async () => {
    await stopControlPlane(directory);
  });
  const options = { directory, controllerManager: false };
  const { stdout } = await run(process.execPath, [
    ...fromSource,
    JSON.stringify({ ...options, detached: true }),
  ]);
  const first = JSON.parse(stdout);

  await expect(startControlPlane(options)).rejects.toMatchObject({ code: "AlreadyRunning" });
  await kubectl(first, "create configmap kept");
  expect(await stopControlPlane(directory)).toBe(true);
  expect(await processesNaming(directory)).toEqual([]);
  expect(await stopControlPlane(directory)).toBe(false);

  const second = await startControlPlane(options);
  onTestFinished(() => second.stop());
  expect(second).toMatchObject({ server: first.server, credentials: first.credentials });
  expect(await kubectl(second, "get configmap kept -o name")).toBe("configmap/kept");
  await second.stop();
  expect(await readdir(directory)).toContain("etcd");
});

test("ports taken just after they were chosen are replaced", async () => {
  const directory = await scratchFolder();
  const squat = (port: unknown) =>
    listen(
      createServer((socket) => socket.destroy()),
      Number(port),
    );
  const attempts: Promise<number>[] = [];
  const plane = await startControlPlane({
    directory,
    controllerManager: false,
    onProgress() {
      // The first attempt loses the API server's port, the second etcd's.
      const port = readFileSync(join(directory, "ports"), "utf8").split(" ")[attempts.length];
      attempts.push(attempts.length < 2 ? squat(port) : Promise.resolve(0));
    },
  });
  onTestFinished(() => plane.stop());
  expect(await Promise.all(attempts)).toHaveLength(3);
  expect(await kubectl(plane, "get --raw /readyz")).toBe("ok");
});

test("a failed start gives the program's reason and leaves nothing", async () => {
  const root = await useTemporaryRoot();
  await expect(startControlPlane({ apiServerArgs: ["--no-such-flag"] })).rejects.toThrow(
    /kube-apiserver exited.*unknown flag: --no-such-flag/s,
  );
  expect(await processesNaming(root)).toEqual([]);
  expect(await readdir(root)).toEqual([]);
});

test("a cancelled start rejects with the signal's reason and leaves nothing", async () => {
  const root = await useTemporaryRoot();
  const cancel = new AbortController();
  const outcome = startControlPlane({ signal: cancel.signal }).catch((error: unknown) => error);
  await expect.poll(() => processesNaming(`--tls-cert-file=${root}`)).toHaveLength(1);
  cancel.abort("enough");
  expect(await outcome).toBe("enough");
  expect(await processesNaming(root)).toEqual([]);
  expect(await readdir(root)).toEqual([]);
});

test("another program's files are not overwritten", async () => {
  const directory = await scratchFolder();
  const file = join(directory, "kubeconfig");
  await writeFile(file, "mine");
  for (const path of [directory, file, ""]) {
    await expect(startControlPlane({ directory: path })).rejects.toMatchObject({ code: "DirectoryUnusable" });
  }
  expect(await readdir(directory)).toEqual(["kubeconfig"]);
  expect(await readFile(file, "utf8")).toBe("mine");
});

test("a recorded process id that now belongs to something else is spared", async () => {
  const directory = await scratchFolder();
  const bystander = startParent(["-e", "setInterval(() => {}, 1000)"]);
  await writeFile(join(directory, "pids"), String(bystander.pid));
  expect(await stopControlPlane(directory)).toBe(false);
  expect(bystander.signalCode).toBeNull();
});
