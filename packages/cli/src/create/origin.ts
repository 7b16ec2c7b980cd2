import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { ConfigurationError } from "@keelson/core";

const UMBRELLA = "keelson";
const REMOTE = /^(git(\+\w+)?:\/\/|https?:\/\/|(github|gitlab|bitbucket):|git@)/;

interface PackageFile {
  name?: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  packages?: Record<string, { resolved?: string }>;
}

/** The dependency spec of the `keelson` package that holds `directory`. Never a name or version in a registry. */
export function findOrigin(directory: string): string {
  const root = umbrellaAbove(directory);
  const spec = root && (basename(dirname(root)) === "node_modules" ? installedFrom(root) : checkoutAt(root));
  if (spec) return spec;
  throw new ConfigurationError(
    "Cannot tell where this Keelson came from: give its git URL or tarball with --from",
  );
}

/** What the user gave to `--from`, made to work from any folder. */
export function parseOrigin(text: string, base: string): string {
  const path = resolve(base, text);
  const spec = text && existsSync(path) ? (checkoutAt(path) ?? `file:${path}`) : locationOf(text, base);
  if (spec) return spec;
  throw new ConfigurationError(
    "--from takes a git URL, a tarball or a checkout that exists: Keelson is not in the npm registry",
  );
}

function umbrellaAbove(directory: string): string | undefined {
  if (readPackageFile(join(directory, "package.json")).name === UMBRELLA) return directory;
  return dirname(directory) === directory ? undefined : umbrellaAbove(dirname(directory));
}

function checkoutAt(root: string): string | undefined {
  return existsSync(join(root, ".git")) ? `git+${pathToFileURL(root).href}` : undefined;
}

/** Lockfiles come first, since they pin a git URL to the commit that is running. */
function installedFrom(root: string): string | undefined {
  const name = basename(root);
  // The outermost node_modules: pnpm nests the real folder in another.
  const project = root.replace(/[\\/]node_modules[\\/].*$/, "");
  for (const folder of [dirname(dirname(root)), project]) {
    const locked = ["node_modules/.package-lock.json", "package-lock.json"].map(
      (file) => readPackageFile(join(folder, file)).packages?.[`node_modules/${name}`]?.resolved,
    );
    const { dependencies, devDependencies } = readPackageFile(join(folder, "package.json"));
    const spec = [...locked, dependencies?.[name], devDependencies?.[name]]
      .map((candidate) => locationOf(candidate ?? "", folder))
      .find(Boolean);
    if (spec) return spec;
  }
  return undefined;
}

function locationOf(spec: string, base: string): string | undefined {
  if (REMOTE.test(spec) || spec.startsWith("file://")) return spec;
  return spec.startsWith("file:") ? `file:${resolve(base, spec.slice("file:".length))}` : undefined;
}

function readPackageFile(path: string): PackageFile {
  if (!existsSync(path)) return {};
  return JSON.parse(new TextDecoder().decode(readFileSync(path))) as PackageFile;
}
