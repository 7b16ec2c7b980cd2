import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ControlPlane } from "@keelson/control-plane";
import { ConfigurationError, type Deployment } from "@keelson/core";
import { parseAllDocuments } from "yaml";

const repository = resolve(import.meta.dirname, "..");
const NAMESPACE = "operators";

export interface Pod extends AsyncDisposable {
  /** The most resident memory so far, in bytes. Linux only. */
  peakMemory(): Promise<number>;
  /** Resolves once it has used under 1% of a core for five seconds. */
  whenIdle(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export function kubectl(plane: ControlPlane, args: readonly string[], input?: Buffer): Buffer {
  const options = { input, env: { HOME: plane.directory }, maxBuffer: Infinity };
  return execFileSync(plane.binaries.kubectl, ["--kubeconfig", plane.kubeconfigPath, ...args], options);
}

/** User and system time, in hundredths of a second. */
async function cpuTicks(pid: number | undefined): Promise<number> {
  const fields = (await readFile(`/proc/${pid}/stat`, "utf8")).replace(/^.*\) /, "").split(" ");
  return Number(fields[11]) + Number(fields[12]);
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

  const webhookUrl = webhookPort ? [`--webhook-url=https://127.0.0.1:${webhookPort}`] : [];
  const manifests = execFileSync(process.execPath, [
    bundle,
    "manifests",
    "--namespace",
    NAMESPACE,
    ...webhookUrl,
  ]);
  kubectl(plane, ["apply", "-f", "-"], manifests);
  const deployment = parseAllDocuments(manifests.toString())
    .map((document) => document.toJS() as Deployment)
    .find(({ kind }) => kind === "Deployment");
  const podEnvironment = deployment?.spec?.template.spec?.containers[0]?.env ?? [];
  kubectl(plane, ["wait", "--for=condition=Established", "crd", "--all"]);
  const mount = join(plane.directory, "serviceaccount");
  await mkdir(mount);
  await writeFile(join(mount, "token"), kubectl(plane, ["create", "token", app, "--namespace", NAMESPACE]));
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
      async whenIdle() {
        for (;;) {
          const before = await cpuTicks(child.pid);
          await sleep(5000);
          if ((await cpuTicks(child.pid)) - before < 5) return;
        }
      },
      async [Symbol.asyncDispose]() {
        child.kill("SIGTERM");
        await exited;
      },
    };
  };
}
