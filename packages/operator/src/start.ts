import { type Connection, createClient } from "@keelson/client";
import {
  type Client,
  type Clock,
  ConfigurationError,
  formatSelector,
  type Logger,
  type Selector,
} from "@keelson/core";
import { Manager } from "@keelson/runtime";
import { createLogger, type LogOptions } from "./logger.ts";
import { checkNamespaces, checkOperator, type Operator } from "./operator.ts";

export interface RunOptions extends LogOptions {
  /** Default: all namespaces. */
  watchNamespaces?: readonly string[];
  /** Limits the objects of the `for` kinds. Default: all. */
  selector?: Selector;
  /** Reconciles at once for each controller that does not set its own. Default: 16. */
  workers?: number;
}

export type StartOptions = RunOptions & {
  /** Replaces the one that `logLevel` and `logFormat` describe. */
  logger?: Logger;
  clock?: Clock;
  /** Stops the operator, as `stop` does. */
  signal?: AbortSignal;
} & (
    | { connection: Connection; client?: undefined }
    /** A given client is left open. */
    | { client: Client; connection?: undefined }
  );

export interface RunningOperator {
  readonly manager: Manager;
  /** Resolves once the caches are filled. Rejects if the operator ends first. */
  readonly ready: Promise<void>;
  /** Resolves once the operator has stopped. Rejects if it cannot go on. */
  readonly done: Promise<void>;
  /** Lets running reconciles finish, and gives `done`. Idempotent. */
  stop(): Promise<void>;
}

/** Runs an operator in this process, with no command line and no signal handlers. Bad options throw at once. */
export function startOperator(operator: Operator, options: StartOptions): RunningOperator {
  checkOperator(operator);
  checkRunOptions(options);
  const { name, version, controllers } = operator;
  const { clock, workers, selector, logger = createLogger(options) } = options;
  const namespaces = checkNamespaces(options.watchNamespaces);
  const watchNamespaces = namespaces.length > 0 ? namespaces : undefined;

  const { client, close } = openClient(operator, options, logger);
  const manager = new Manager({
    name,
    client,
    controllers,
    logger,
    clock,
    workers,
    watchNamespaces,
    selector,
  });
  const stopping = new AbortController();
  const signal = AbortSignal.any(options.signal ? [options.signal, stopping.signal] : [stopping.signal]);

  logger.info("Operator starting", { operator: name, version, watchNamespaces, selector });
  const done = manager
    .run(signal)
    .finally(close)
    .then(() => logger.info("Operator stopped"));
  const ended = done.then(() =>
    Promise.reject(new Error(`Operator "${name}" was stopped before it was ready`)),
  );
  const ready = Promise.race([manager.whenReady(), ended]).then(() => logger.info("Operator ready"));
  // Nobody has to wait for readiness; a failure also arrives through `done`.
  ready.catch(() => {});

  return {
    manager,
    ready,
    done,
    stop() {
      stopping.abort();
      return done;
    },
  };
}

export function checkRunOptions({ watchNamespaces, selector, workers }: RunOptions): void {
  checkNamespaces(watchNamespaces);
  if (selector !== undefined) formatSelector(selector);
  if (workers !== undefined && !(Number.isSafeInteger(workers) && workers > 0)) {
    throw new ConfigurationError(`Invalid number of workers ${workers}: use a whole number from 1`);
  }
}

function openClient(
  { name, version }: Operator,
  options: StartOptions,
  logger: Logger,
): { client: Client; close: () => void } {
  if (options.client) return { client: options.client, close: () => {} };
  const userAgent = version ? `${name}/${encodeURIComponent(version)}` : name;
  const client = createClient(options.connection, { fieldManager: name, userAgent, logger });
  return { client, close: () => client.close() };
}
