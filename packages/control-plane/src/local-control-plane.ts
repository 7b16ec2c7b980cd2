import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { loopback } from "./address.ts";
import { findBinaries, type Binaries } from "./binaries.ts";
import {
  apiServerCommand,
  controllerManagerCommand,
  etcdCommand,
  serverUrl,
  type Command,
  type Layout,
} from "./commands.ts";
import { ControlPlaneError, hasCode } from "./errors.ts";
import { saveKubeconfig } from "./kubeconfig.ts";
import type { FoundProcess } from "./process-record.ts";
import { apiServerReady, controllerManagerReady, etcdListening } from "./readiness.ts";
import type { Program, Supervisor } from "./supervisor.ts";
import type { ControlPlane, ControlPlaneOptions, KubeconfigOptions } from "./types.ts";

interface Parts extends Layout, Pick<ControlPlane, "credentials" | "servingCertificate"> {
  options: ControlPlaneOptions;
  supervisor: Supervisor;
  /** Ends every process and removes what should not be kept. */
  cleanUp(): Promise<void>;
}

/** A control plane on one choice of ports. Starts and kills run in the order they were asked for. */
export class LocalControlPlane implements ControlPlane {
  readonly server: string;
  readonly directory: string;
  readonly kubeconfigPath: string;
  readonly binaries: Binaries;
  readonly credentials: ControlPlane["credentials"];
  readonly servingCertificate: ControlPlane["servingCertificate"];

  readonly #parts: Parts;
  readonly #stopping = new AbortController();
  #lastStep: Promise<unknown> = Promise.resolve();
  #stopped: Promise<void> | undefined;
  #etcd: Program | undefined;
  #apiServer: Program | undefined;
  #controllerManager: Program | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.server = serverUrl(parts);
    this.directory = parts.directory;
    this.kubeconfigPath = join(parts.directory, "kubeconfig");
    this.binaries = parts.binaries;
    this.credentials = parts.credentials;
    this.servingCertificate = parts.servingCertificate;
  }

  /** Starts whichever programs are not among those `found`. */
  async boot(found: FoundProcess[]): Promise<void> {
    const { options, supervisor } = this.#parts;
    const { ca, cert, key } = this.credentials;
    const signal = options.signal ?? this.#stopping.signal;
    await saveKubeconfig(this.kubeconfigPath, {
      server: this.server,
      ca,
      user: { cert, key },
      verifyByName: this.#parts.address !== loopback,
    });
    const adopt = (command: Command): Promise<Program | undefined> =>
      supervisor.adopt(
        found.find(({ name }) => name === command.name),
        command,
      );
    this.#etcd = await adopt(etcdCommand(this.#parts, options));
    this.#apiServer = await adopt(apiServerCommand(this.#parts, options));
    this.#controllerManager = await adopt(controllerManagerCommand(this.#parts));
    if (this.#apiServer) await this.#awaitAdopted(this.#apiServer, signal);
    else options.onProgress?.(`Starting ${this.#etcd ? "" : "etcd and "}kube-apiserver at ${this.server}`);
    await this.#startApiServer(signal);
    if (options.controllerManager ?? true) await this.#startControllerManager(signal);
    signal.throwIfAborted();
  }

  startApiServer(): Promise<void> {
    return this.#inTurn((signal) => this.#startApiServer(signal));
  }

  killApiServer(): Promise<void> {
    return this.#inTurn(async () => this.#apiServer?.kill());
  }

  startControllerManager(): Promise<void> {
    return this.#inTurn((signal) => this.#startControllerManager(signal));
  }

  async writeKubeconfig({ token, namespace, server = this.server }: KubeconfigOptions): Promise<string> {
    this.#stopping.signal.throwIfAborted();
    const path = join(this.directory, `kubeconfig-${randomUUID()}`);
    await saveKubeconfig(path, {
      server,
      ca: this.credentials.ca,
      user: { token },
      namespace,
      verifyByName: this.#parts.address !== loopback,
    });
    return path;
  }

  stop(): Promise<void> {
    this.#stopping.abort(
      new ControlPlaneError("Stopped", "The control plane has been stopped: start a new one"),
    );
    this.#stopped ??= this.#lastStep.then(() => this.#parts.cleanUp());
    return this.#stopped;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  #inTurn(step: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = this.#stopping;
    const result = this.#lastStep.then(() => {
      signal.throwIfAborted();
      return step(signal);
    });
    this.#lastStep = result.catch(() => {});
    return result;
  }

  async #awaitAdopted(apiServer: Program, signal: AbortSignal): Promise<void> {
    if (!this.#etcd) this.#parts.options.onProgress?.("Starting etcd");
    const etcd = await this.#startEtcd(signal);
    const { server, credentials } = this;
    try {
      await apiServerReady({ server, credentials, programs: [apiServer, etcd], signal });
    } catch (error) {
      // It hangs although etcd runs, so the next call should start another.
      if (hasCode(error, "StartFailed") && etcd.isRunning()) await apiServer.kill();
      throw error;
    }
  }

  async #startEtcd(signal: AbortSignal): Promise<Program> {
    const { options, supervisor } = this.#parts;
    if (!this.#etcd?.isRunning()) {
      this.#etcd = supervisor.start(etcdCommand(this.#parts, options));
      await etcdListening(this.#parts.ports.etcd, { programs: [this.#etcd], signal });
    }
    return this.#etcd;
  }

  async #startApiServer(signal: AbortSignal): Promise<void> {
    if (this.#apiServer?.isRunning()) return;
    const etcd = await this.#startEtcd(signal);
    const command = apiServerCommand(this.#parts, this.#parts.options);
    this.#apiServer = await this.#launch(command, { needs: etcd, ready: apiServerReady, signal });
  }

  async #startControllerManager(signal: AbortSignal): Promise<void> {
    if (this.#controllerManager?.isRunning()) return;
    if (!this.#apiServer?.isRunning()) {
      throw new ControlPlaneError(
        "StartFailed",
        "The controller manager needs the API server: call startApiServer first",
      );
    }
    const { onProgress } = this.#parts.options;
    const binaries = await findBinaries({ signal, onProgress });
    onProgress?.("Starting kube-controller-manager");
    const command = controllerManagerCommand({ ...this.#parts, binaries });
    this.#controllerManager = await this.#launch(command, {
      needs: this.#apiServer,
      ready: controllerManagerReady,
      signal,
    });
  }

  async #launch(
    command: Command,
    { needs, ready, signal }: { needs: Program; ready: typeof apiServerReady; signal: AbortSignal },
  ): Promise<Program> {
    const { supervisor, options } = this.#parts;
    const program = supervisor.start(command);
    try {
      await ready({ server: this.server, credentials: this.credentials, programs: [program, needs], signal });
    } catch (error) {
      await program.kill();
      throw error;
    }
    if (options.detached) supervisor.unref();
    return program;
  }
}
