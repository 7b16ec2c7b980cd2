import { join } from "node:path";
import type { Binaries } from "./binaries.ts";
import { credentialPath } from "./credentials.ts";
import type { Ports } from "./ports.ts";
import type { Command } from "./supervisor.ts";
import type { ControlPlaneOptions } from "./types.ts";

export interface Layout {
  directory: string;
  binaries: Binaries;
  ports: Ports;
}

export const loopbackUrl = (port: number): string => `https://127.0.0.1:${port}`;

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
  { directory, binaries, ports }: Layout,
  options: ControlPlaneOptions,
): Command {
  return {
    name: "kube-apiserver",
    binary: binaries.apiServer,
    args: [
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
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

export function controllerManagerCommand(binary: string, kubeconfigPath: string): Command {
  const controllers = ["garbage-collector", "namespace", "serviceaccount", "clusterrole-aggregation"];
  return {
    name: "kube-controller-manager",
    binary,
    args: [
      `--kubeconfig=${kubeconfigPath}`,
      `--controllers=${controllers.map((name) => `${name}-controller`).join(",")}`,
      "--leader-elect=false",
      "--secure-port=0",
      // The default of 20 a second would pace garbage collection.
      "--kube-api-qps=1000",
      "--kube-api-burst=2000",
    ],
  };
}
