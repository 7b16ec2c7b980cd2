import type { Binaries } from "./binaries.ts";

export interface ControlPlaneOptions {
  /** Cancels the start and undoes it. Has no effect once the control plane is ready. */
  signal?: AbortSignal;
  /** Whether to start the controller manager now. Default: true. */
  controllerManager?: boolean;
  /** Where credentials, ports and data are kept and reused. Default: a temporary folder, removed on stop. */
  directory?: string;
  /** Keeps running after this process ends, until `stopControlPlane`. Default: false. */
  detached?: boolean;
  /** The IPv4 address on which the API server listens, and which it advertises. etcd stays on loopback. Default: 127.0.0.1. */
  address?: string;
  /** Default: 10.96.0.0/16. */
  serviceCidr?: string;
  /** Passed to kube-apiserver after the defaults. */
  apiServerArgs?: string[];
  onProgress?: (line: string) => void;
}

export interface KubeconfigOptions {
  token: string;
  namespace?: string;
  /** Default: the API server. Another server must present `servingCertificate`. */
  server?: string;
}

export interface ControlPlane extends AsyncDisposable {
  /** `https://ADDRESS:PORT` */
  readonly server: string;
  readonly directory: string;
  /** The administrator's kubeconfig. */
  readonly kubeconfigPath: string;
  readonly binaries: Binaries;
  /** The authority and the administrator's client certificate, as PEM, and the administrator's bearer token. */
  readonly credentials: { ca: string; cert: string; key: string; token: string };
  /** Lets a loopback proxy stand in front of the API server. */
  readonly servingCertificate: { cert: string; key: string };
  /** Resolves once garbage is being collected and roles are aggregated. Idempotent. */
  startControllerManager(): Promise<void>;
  /** Sends SIGKILL and waits for the process to end. Idempotent. */
  killApiServer(): Promise<void>;
  /** Starts it again with the same port and data, and waits until it is ready. Idempotent. */
  startApiServer(): Promise<void>;
  /** Returns the path of a new file in `directory` that only its owner can read. */
  writeKubeconfig(options: KubeconfigOptions): Promise<string>;
  /** Ends every process and removes a temporary folder. Idempotent. */
  stop(): Promise<void>;
}
