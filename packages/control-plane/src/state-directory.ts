import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ControlPlaneError } from "./errors.ts";

const marker = ".keelson-control-plane";
const temporaryMarker = ".keelson-temporary";
const ownNames = new Set(["pki", "etcd", "kubeconfig", "ports", "pids"]);

/** Names a folder without making it, so that its guardian can be started first. */
export async function nameTemporaryDirectory(): Promise<string> {
  return join(await realpath(tmpdir()), `keelson-control-plane-${randomBytes(8).toString("hex")}`);
}

export async function createTemporaryDirectory(path: string): Promise<void> {
  await mkdir(path, { mode: 0o700 });
  await writeFile(join(path, temporaryMarker), "");
}

/** Makes or reopens a kept directory, and returns its real path. Never overwrites another program's files. */
export async function openKeptDirectory(path: string): Promise<string> {
  let names: string[];
  try {
    await mkdir(path, { recursive: true, mode: 0o700 });
    names = await readdir(path);
  } catch (cause) {
    throw new ControlPlaneError(
      "DirectoryUnusable",
      `Cannot use "${path}" as a directory: ${String(cause)}`,
      { cause },
    );
  }
  const clash = names.includes(marker) ? undefined : names.find((name) => ownNames.has(name));
  if (clash) {
    throw new ControlPlaneError(
      "DirectoryUnusable",
      `${path} holds a "${clash}" that a control plane would overwrite: choose another directory`,
    );
  }
  await writeFile(join(path, marker), "");
  return realpath(path);
}

export async function removeIfTemporary(directory: string): Promise<void> {
  if (existsSync(join(directory, temporaryMarker))) {
    await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  }
}
