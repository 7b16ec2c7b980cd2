import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { ControlPlane } from "@keelson/control-plane";
import { ConfigurationError, type Deployment } from "@keelson/core";
import { parseAllDocuments } from "yaml";

const repository = resolve(import.meta.dirname, "..");
const NAMESPACE = "operators";

export interface Pod extends AsyncDisposable {
  /** The most resident memory so far, in bytes. Linux only. */
  peakMemory(): Promise<number>;
}

/** Installs a built app's manifests. The result starts it as a pod would: in-cluster, under its ServiceAccount. */
export async function deploy(
  plane: ControlPlane,
  app: string,
  { webhookPort }: { webhookPort?: number } = {},
): Promise<() => Pod> {
  if (process.platform !== "linux") throw new ConfigurationError("Peak memory is read from /proc: use Linux");
  const bundle = join(repository, "apps", app, "dist/main.js");
  const home = { HOME: plane.directory };
  const kubectl = (args: string[], input?: Buffer): Buffer =>
    execFileSync(plane.binaries.kubectl, ["--kubeconfig", plane.kubeconfigPath, ...args], {
      input,
      env: home,
    });

  const webhookUrl = webhookPort ? [`--webhook-url=https://127.0.0.1:${webhookPort}`] : [];
  const manifests = execFileSync(process.execPath, [
    bundle,
    "manifests",
    "--namespace",
    NAMESPACE,
    ...webhookUrl,
  ]);
  kubectl(["apply", "-f", "-"], manifests);
  const deployment = parseAllDocuments(manifests.toString())
    .map((document) => document.toJS() as Deployment)
    .find(({ kind }) => kind === "Deployment");
  const podEnvironment = deployment?.spec?.template.spec?.containers[0]?.env ?? [];
  kubectl(["wait", "--for=condition=Established", "crd", "--all"]);
  const mount = join(plane.directory, "serviceaccount");
  await mkdir(mount);
  await writeFile(join(mount, "token"), kubectl(["create", "token", app, "--namespace", NAMESPACE]));
  await writeFile(join(mount, "ca.crt"), plane.credentials.ca);
  await writeFile(join(mount, "namespace"), NAMESPACE);

  const { hostname, port } = new URL(plane.server);
  const env = {
    ...home,
    ...Object.fromEntries(podEnvironment.map(({ name, value }) => [name, value])),
    KUBERNETES_SERVICE_HOST: hostname,
    KUBERNETES_SERVICE_PORT: port,
    KEELSON_SERVICE_ACCOUNT_DIR: mount,
  };
  // A pod's defaults would listen on every interface of this machine.
  const flags = [
    "--metrics-bind-address=127.0.0.1:0",
    "--health-probe-bind-address=127.0.0.1:0",
    `--webhook-bind-address=127.0.0.1:${webhookPort ?? 0}`,
    ...webhookUrl,
  ];
  const preload = join(import.meta.dirname, "stop-with-parent.js");

  return () => {
    const child = spawn(
      process.execPath,
      ["--import", preload, bundle, "run", ...flags, "--log-level=error"],
      {
        env,
        stdio: ["ignore", "inherit", "inherit", "ipc"],
      },
    );
    const exited = once(child, "exit");
    return {
      async peakMemory() {
        const status = await readFile(`/proc/${child.pid}/status`, "utf8");
        return Number(/^VmHWM:\s+(\d+) kB$/m.exec(status)?.[1]) * 1024;
      },
      async [Symbol.asyncDispose]() {
        child.kill("SIGTERM");
        await exited;
      },
    };
  };
}
