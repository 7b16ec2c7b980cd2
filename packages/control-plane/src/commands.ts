import { join } from "node:path";
import { loopback } from "./address.ts";
import type { Binaries } from "./binaries.ts";
import { credentialPath } from "./credentials.ts";
import type { Ports } from "./ports.ts";
import type { ControlPlaneOptions } from "./types.ts";

export type ProgramName = "etcd" | "kube-apiserver" | "kube-controller-manager";

export interface Command {
  name: ProgramName;
  binary: string;
  args: string[];
}

export interface Layout {
  /** The API server's. */
  address: string;
  directory: string;
  binaries: Binaries;
  ports: Ports;
}

const loopbackUrl = (port: number): string => `https://${loopback}:${port}`;

export const serverUrl = ({ address, ports }: Layout): string => `https://${address}:${ports.apiServer}`;

/** What tells each of a directory's programs from any other, such as a kubectl that uses its kubeconfig. */
export function signaturesOf(directory: string): { name: ProgramName; flags: string }[] {
  return [
    { name: "etcd", flags: `--data-dir=${join(directory, "etcd")} --listen-client-urls=` },
    { name: "kube-apiserver", flags: `--etcd-keyfile=${credentialPath(directory, "etcd-client.key")} ` },
    {
      name: "kube-controller-manager",
      flags: `--kubeconfig=${join(directory, "kubeconfig")} --controllers=`,
    },
  ];
}

export function etcdCommand({ directory, binaries, ports }: Layout, options: ControlPlaneOptions): Command {
  const mutualTls = (prefix: string): string[] => [
    `--${prefix}client-cert-auth`,
    `--${prefix}trusted-ca-file=${credentialPath(directory, "etcd-ca.crt")}`,
    `--${prefix}cert-file=${credentialPath(directory, "etcd.crt")}`,
    `--${prefix}key-file=${credentialPath(directory, "etcd.key")}`,
  ];
  return {
    name: "etcd",
    binary: binaries.etcd,
    args: [
      `--data-dir=${join(directory, "etcd")}`,
      `--listen-client-urls=${loopbackUrl(ports.etcd)}`,
      `--advertise-client-urls=${loopbackUrl(ports.etcd)}`,
      `--listen-peer-urls=${loopbackUrl(ports.etcdPeer)}`,
      `--initial-advertise-peer-urls=${loopbackUrl(ports.etcdPeer)}`,
      `--initial-cluster=default=${loopbackUrl(ports.etcdPeer)}`,
      ...mutualTls(""),
      ...mutualTls("peer-"),
      "--enable-grpc-gateway=false",
      // A lone member still waits out an election before it serves.
      "--heartbeat-interval=50",
      "--election-timeout=250",
      "--logger=zap",
      "--log-level=error",
      ...(options.directory === undefined ? ["--unsafe-no-fsync"] : []),
    ],
  };
}

export function apiServerCommand(
  { address, directory, binaries, ports }: Layout,
  options: ControlPlaneOptions,
): Command {
  return {
    name: "kube-apiserver",
    binary: binaries.apiServer,
    args: [
      `--bind-address=${address}`,
      `--advertise-address=${address}`,
      // Endpoints may not hold a loopback address.
      "--endpoint-reconciler-type=none",
      `--secure-port=${ports.apiServer}`,
      `--tls-cert-file=${credentialPath(directory, "apiserver.crt")}`,
      `--tls-private-key-file=${credentialPath(directory, "apiserver.key")}`,
      `--client-ca-file=${credentialPath(directory, "ca.crt")}`,
      `--token-auth-file=${credentialPath(directory, "tokens.csv")}`,
      "--authorization-mode=RBAC",
      `--etcd-servers=${loopbackUrl(ports.etcd)}`,
      `--etcd-cafile=${credentialPath(directory, "etcd-ca.crt")}`,
      `--etcd-certfile=${credentialPath(directory, "etcd-client.crt")}`,
      `--etcd-keyfile=${credentialPath(directory, "etcd-client.key")}`,
      "--service-account-issuer=https://kubernetes.default.svc",
      `--service-account-key-file=${credentialPath(directory, "service-account.key")}`,
      `--service-account-signing-key-file=${credentialPath(directory, "service-account.key")}`,
      `--service-cluster-ip-range=${options.serviceCidr ?? "10.96.0.0/16"}`,
      // It would refuse Pods until a controller has made their namespace's default account.
      "--disable-admission-plugins=ServiceAccount",
      "--allow-privileged",
      "--profiling=false",
      ...(options.apiServerArgs ?? []),
    ],
  };
}

export function controllerManagerCommand(layout: Layout): Command {
  const controllers = ["garbage-collector", "namespace", "serviceaccount", "clusterrole-aggregation"];
  return {
    name: "kube-controller-manager",
    binary: layout.binaries.controllerManager,
    args: [
      `--kubeconfig=${join(layout.directory, "kubeconfig")}`,
      `--controllers=${controllers.map((name) => `${name}-controller`).join(",")}`,
      // Unused by these controllers, it shows which server a running one talks to. `--master` would
      // discard the kubeconfig's `tls-server-name`.
      `--cluster-name=${serverUrl(layout)}`,
      "--leader-elect=false",
      "--secure-port=0",
      // The default of 20 a second would pace garbage collection.
      "--kube-api-qps=1000",
      "--kube-api-burst=2000",
    ],
  };
}
