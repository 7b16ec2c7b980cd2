import { execFileSync } from "node:child_process";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { join, resolve } from "node:path";
import type { ControlPlane } from "@keelson/control-plane";
import { freePort } from "@keelson/operator/internal";
import { type MeasuredProcess, startMeasured } from "../measured-process.ts";
import { deploy, kubectl } from "../pod.ts";

export type PeerName =
  | "keelson"
  | "controller-runtime"
  | "controller-runtime, label-filtered"
  | "bare Node"
  | "client-node"
  | "kopf";

/** Only Keelson, controller-runtime and bare Node have a webapp-operator. */
export type App = "hello-operator" | "webapp-operator";

export interface Contestant extends MeasuredProcess {
  /** From its metrics. Only for Keelson and controller-runtime. */
  reconciles(): Promise<number>;
  /** From its log: the key of each reconcile. Only for Keelson. */
  reconciledKeys(): string[];
}

export type Start = (
  name: PeerName,
  flags?: readonly string[],
  env?: NodeJS.ProcessEnv,
) => Promise<Contestant>;

const peers = resolve(import.meta.dirname, "../peers");
const tools = resolve(import.meta.dirname, "../../.tools");
const goBinaries: Record<App, string> = {
  "hello-operator": join(tools, "greeting-controller-runtime"),
  "webapp-operator": join(tools, "webapp-controller-runtime"),
};
const floors: Record<App, string> = {
  "hello-operator": join(tools, "bare-node/greetings.mjs"),
  "webapp-operator": join(tools, "bare-node/webapps.mjs"),
};
const kopf = join(tools, "kopf/bin/kopf");

/** Needs Go and Python 3.11. */
export function buildPeers(): void {
  const options = { stdio: "inherit" } as const;
  const inModule = { ...options, cwd: join(peers, "controller-runtime") };
  execFileSync("go", ["build", "-o", goBinaries["hello-operator"], "."], inModule);
  execFileSync("go", ["build", "-o", goBinaries["webapp-operator"], "./webapp"], inModule);
  // Node's own stripping at start-up would add to the floor.
  mkdirSync(join(tools, "bare-node"), { recursive: true });
  for (const file of readdirSync(join(peers, "bare-node"))) {
    const code = stripTypeScriptTypes(readFileSync(join(peers, "bare-node", file), "utf8"));
    writeFileSync(join(tools, "bare-node", file.replace(".ts", ".mjs")), code.replaceAll('.ts"', '.mjs"'));
  }
  if (existsSync(kopf)) return;
  execFileSync("python3", ["-m", "venv", join(tools, "kopf")], options);
  execFileSync(
    join(tools, "kopf/bin/pip"),
    ["install", "-q", "-r", join(peers, "kopf/requirements.txt")],
    options,
  );
}

/** Installs the app, and an account for the peers, so that the server ranks all their requests alike. */
export async function installPeers(plane: ControlPlane, app: App): Promise<Start> {
  const goBinary = goBinaries[app];
  const startPod = await deploy(plane, app);
  kubectl(plane, ["create", "serviceaccount", "peer"]);
  kubectl(plane, [
    "create",
    "clusterrolebinding",
    "peer",
    "--clusterrole=cluster-admin",
    "--serviceaccount=default:peer",
  ]);
  const token = kubectl(plane, ["create", "token", "peer", "--duration=24h"]).toString().trim();
  const env = {
    HOME: plane.directory,
    KUBECONFIG: await plane.writeKubeconfig({ token }),
    PYTHONDONTWRITEBYTECODE: "1",
  };

  return async (name, flags = [], more = {}) => {
    const port = await freePort();
    const address = `127.0.0.1:${port}`;
    const metrics = `--metrics-bind-address=${address}`;
    const commands = {
      "controller-runtime": [goBinary, metrics],
      "controller-runtime, label-filtered": [goBinary, metrics, "--filtered"],
      "client-node": [process.execPath, join(peers, "client-node.ts")],
      kopf: [kopf, "run", "--standalone", "--all-namespaces", join(peers, "kopf/greetings.py")],
    };
    const logPath = join(plane.directory, `contestant-${port}.log`);
    const log = openSync(logPath, "w");
    const started =
      name === "keelson" || name === "bare Node"
        ? startPod({
            flags: [metrics, ...flags],
            log,
            env: name === "keelson" ? more : { PEER_TOKEN: token },
            script: name === "keelson" ? undefined : floors[app],
          })
        : startMeasured([...commands[name], ...flags], env, log);
    closeSync(log);
    return {
      ...started,
      reconciledKeys: () =>
        Array.from(
          readFileSync(logPath, "utf8").matchAll(/"object":"([^"]+)".*"msg":"Reconciling"/g),
          ([, key = ""]) => key,
        ),
      async reconciles() {
        const text = await fetch(`http://${address}/metrics`).then(
          (answer) => answer.text(),
          () => "",
        );
        return [...text.matchAll(/^controller_runtime_reconcile_total\{.*\} (\S+)$/gm)].reduce(
          (sum, [, n]) => sum + Number(n),
          0,
        );
      },
    };
  };
}
