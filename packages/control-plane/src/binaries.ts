import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fillOnce } from "./cache.ts";
import { installFromCondaForge } from "./conda-forge.ts";
import { installFromDownloads, officialDownloads } from "./downloads.ts";
import { ControlPlaneError } from "./errors.ts";
import { kubernetesVersion, programs } from "./release.ts";

/** Absolute paths. */
export interface Binaries {
  etcd: string;
  apiServer: string;
  controllerManager: string;
  kubectl: string;
}

export interface FindBinariesOptions {
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
  /** If false, nothing is fetched for the controller manager's sake alone, so its path may not exist yet. Default: true. */
  controllerManager?: boolean;
  /** Default: `process.env`. */
  env?: NodeJS.ProcessEnv;
  /** Base URLs of mirrors of the official downloads. If given, micromamba is not used. */
  downloads?: { kubernetes: string; etcd: string };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function binariesIn(folder: string): Binaries {
  return {
    etcd: resolve(folder, "etcd"),
    apiServer: resolve(folder, "kube-apiserver"),
    controllerManager: resolve(folder, "kube-controller-manager"),
    kubectl: resolve(folder, "kubectl"),
  };
}

/** Finds the programs in `KUBEBUILDER_ASSETS`, or else in the cache, which it fills if need be. */
export async function findBinaries(options: FindBinariesOptions = {}): Promise<Binaries> {
  const { env = process.env } = options;
  if (process.platform === "win32") {
    throw new ControlPlaneError("BinariesUnavailable", "kube-apiserver does not run on Windows: use WSL");
  }
  const cache = resolve(
    env.XDG_CACHE_HOME || join(homedir(), ".cache"),
    "keelson/control-plane",
    `${kubernetesVersion}-${process.platform}-${process.arch}`,
  );
  const cached = binariesIn(join(cache, "bin"));
  if (!env.KUBEBUILDER_ASSETS) {
    await fillCache(cache, options);
    return cached;
  }

  const assets = binariesIn(env.KUBEBUILDER_ASSETS);
  const missing = [assets.etcd, assets.apiServer, assets.kubectl].find((path) => !isExecutable(path));
  if (missing) {
    throw new ControlPlaneError(
      "BinariesUnavailable",
      `${missing} is not an executable file: correct KUBEBUILDER_ASSETS, or unset it`,
    );
  }
  if (isExecutable(assets.controllerManager)) return assets;
  // The folders that setup-envtest makes have no controller manager.
  if (options.controllerManager ?? true) await fillCache(cache, options);
  return { ...assets, controllerManager: cached.controllerManager };
}

function fillCache(cache: string, options: FindBinariesOptions): Promise<void> {
  const { env = process.env, downloads, signal, onProgress } = options;
  return fillOnce(cache, {
    signal,
    onProgress,
    isComplete: (folder) => programs.every((name) => isExecutable(join(folder, "bin", name))),
    install(prefix, guardian) {
      const micromamba = [
        env.MAMBA_EXE,
        ...(env.PATH?.split(delimiter) ?? []).map((folder) => join(folder, "micromamba")),
      ].find((path) => path?.endsWith("micromamba") && isExecutable(path));
      return micromamba && !downloads
        ? installFromCondaForge(prefix, { micromamba, env, guardian, signal, onProgress })
        : installFromDownloads(prefix, { from: downloads ?? officialDownloads, signal, onProgress });
    },
  });
}
