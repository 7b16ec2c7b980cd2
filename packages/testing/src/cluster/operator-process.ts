import { ConnectionError, type Kind, keyOf, messageOf, type Stored } from "@keelson/core";
import { type Operator, type RunningOperator, startOperator } from "@keelson/operator";
import type { Installation, TestedOperator } from "./installation.ts";
import { InterceptedClient, type Interceptor, type WriteCall } from "./intercepted-client.ts";
import type { Timeline } from "./timeline.ts";

/** A write or an effect of the operator: a point at which a fault can strike. */
export interface Action {
  /** Such as `apply ConfigMap`, `patch Greeting/status` or `effect "charge"`. The same in every run. */
  label: string;
  write?: WriteCall;
}

export interface Saboteur extends Pick<Interceptor, "listOptions" | "deliver"> {
  readonly isHeld: (kind: Kind) => boolean;
  act<T>(action: Action, perform: () => Promise<T>): Promise<T>;
}

export interface ProcessOptions {
  operator: TestedOperator;
  installation: Installation;
  /** Empty for all. */
  watchNamespaces: readonly string[];
  config: Record<string, unknown> | undefined;
  services: unknown;
  timeline: Timeline;
  saboteur: Saboteur | undefined;
  onChange(): void;
}

/** Controllers' writes carry the lease check. Events, tokens and reviews change nothing that a test looks at. */
function isControllerWrite({ kind, options }: WriteCall): boolean {
  const isIncidental =
    kind.plural === "events" || kind.kind.endsWith("Review") || options?.subresource === "token";
  return options?.beforeSend !== undefined && !options.dryRun && !isIncidental;
}

/** One life of an operator, in this process. After `kill` nothing that it does reaches the cluster or an effect. */
export class OperatorProcess {
  readonly running: RunningOperator;
  readonly #options: ProcessOptions;
  #isAlive = true;

  constructor(options: ProcessOptions) {
    const { operator, installation, watchNamespaces, config, services, timeline, saboteur } = options;
    this.#options = options;
    const client = new InterceptedClient(installation.client, {
      admit: () => this.#checkAlive(),
      write: (call, send) => (isControllerWrite(call) ? this.#write(call, send) : send()),
      listOptions: (kind: Kind, list) => saboteur?.listOptions?.(kind, list) ?? list,
      deliver: (kind, signal) => saboteur?.deliver?.(kind, signal),
    });
    this.running = startOperator(operator as Operator, {
      client,
      config,
      services,
      watchNamespaces,
      namespace: installation.namespace,
      webhookUrl: `https://${installation.webhookAddress}`,
      webhookBindAddress: installation.webhookAddress,
      logger: timeline.logger(() => this.#isAlive),
      aroundEffect: (name, call) => this.#act({ label: `effect "${name}"` }, `effect "${name}"`, call),
    });
    // Whoever stops it hears of a failure.
    this.running.done.catch(() => {});
  }

  kill(): Promise<void> {
    this.#isAlive = false;
    return this.running.stop();
  }

  #checkAlive(): void {
    if (!this.#isAlive) throw new ConnectionError("The operator has crashed");
  }

  #write<T>(write: WriteCall, send: () => Promise<T>): Promise<T> {
    const { verb, kind, ref, options } = write;
    const label = `${verb} ${kind.kind}${options?.subresource ? `/${options.subresource}` : ""}`;
    return this.#act(
      { label, write },
      `${label} ${ref.name ? keyOf({ ...ref, name: ref.name }) : "(generated name)"}`,
      async () => {
        const result = await send();
        const stored = result as Stored | undefined;
        if (stored?.metadata.resourceVersion !== write.body?.metadata?.resourceVersion || !stored)
          this.#options.onChange();
        return result;
      },
    );
  }

  async #act<T>(action: Action, text: string, perform: () => Promise<T>): Promise<T> {
    const { saboteur, timeline } = this.#options;
    const logged = async (): Promise<T> => {
      this.#checkAlive();
      try {
        const result = await perform();
        timeline.add(`    ${text}`);
        return result;
      } catch (error) {
        if (this.#isAlive)
          timeline.add(
            `    ${text} failed${action.write ? `: ${messageOf(error).replace(/^.*?: /, "")}` : ""}`,
          );
        throw error;
      }
    };
    this.#checkAlive();
    const result = await (saboteur ? saboteur.act(action, logged) : logged());
    this.#checkAlive();
    return result;
  }
}
