import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { ControlPlaneError } from "./errors.ts";
import { etcdVersion, kubernetesPrograms, kubernetesVersion } from "./release.ts";

export const officialDownloads = {
  kubernetes: "https://dl.k8s.io/release",
  etcd: "https://github.com/etcd-io/etcd/releases/download",
};

interface Install {
  from: typeof officialDownloads;
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
}

const goArchitectures: Partial<Record<NodeJS.Architecture, string>> = { x64: "amd64", arm64: "arm64" };
const progressStepBytes = 20_000_000;

export async function installFromDownloads(prefix: string, install: Install): Promise<void> {
  const architecture = goArchitectures[process.arch];
  if (process.platform !== "linux" || !architecture) {
    throw new ControlPlaneError(
      "BinariesUnavailable",
      `No kube-apiserver download is known for ${process.platform}/${process.arch}: install micromamba, or set KUBEBUILDER_ASSETS`,
    );
  }
  const bin = join(prefix, "bin");
  await mkdir(bin, { recursive: true });
  for (const name of kubernetesPrograms) {
    const url = `${install.from.kubernetes}/v${kubernetesVersion}/bin/linux/${architecture}/${name}`;
    await download({ url, checksumUrl: `${url}.sha256`, path: join(bin, name) }, install);
  }
  const release = `${install.from.etcd}/v${etcdVersion}`;
  const folder = `etcd-v${etcdVersion}-linux-${architecture}`;
  const archive = join(prefix, `${folder}.tar.gz`);
  await download(
    { url: `${release}/${folder}.tar.gz`, checksumUrl: `${release}/SHA256SUMS`, path: archive },
    install,
  );
  await promisify(execFile)("tar", [
    "-xzf",
    archive,
    "-C",
    bin,
    "--no-same-owner",
    "--strip-components=1",
    `${folder}/etcd`,
  ]);
  await rm(archive);
}

/** Reads a bare digest, or the named file's digest from the output of `sha256sum`. */
function digestOf(name: string, checksums: string): string | undefined {
  const entries = checksums
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+\*?/));
  return entries.find(([, file = name]) => file === name)?.[0];
}

async function download(
  { url, checksumUrl, path }: { url: string; checksumUrl: string; path: string },
  { signal, onProgress }: Install,
): Promise<void> {
  const name = basename(path);
  const hash = createHash("sha256");

  async function get(address: string): Promise<Response> {
    const response = await fetch(address, { signal });
    if (response.ok) return response;
    await response.body?.cancel();
    throw new Error(`HTTP ${response.status} from ${address}`);
  }

  async function* measured(response: Response): AsyncGenerator<Uint8Array> {
    let received = 0;
    let reported = 0;
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      received += chunk.length;
      if (received - reported >= progressStepBytes) {
        reported = received;
        onProgress?.(`${name}: ${Math.round(received / 1e6)} MB`);
      }
      yield chunk;
    }
  }

  onProgress?.(`Downloading ${url}`);
  let expected: string | undefined;
  try {
    expected = digestOf(name, await (await get(checksumUrl)).text());
    await pipeline(measured(await get(url)), createWriteStream(path, { mode: 0o755 }));
  } catch (cause) {
    signal?.throwIfAborted();
    throw new ControlPlaneError(
      "BinariesUnavailable",
      `Cannot download ${url} (${String(cause)}): check the network, install micromamba, or set KUBEBUILDER_ASSETS`,
      { cause },
    );
  }
  if (hash.digest("hex") !== expected) {
    throw new ControlPlaneError(
      "ChecksumMismatch",
      `${url} does not match ${checksumUrl} and was discarded: try again`,
    );
  }
}
