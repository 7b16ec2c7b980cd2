import { ConfigurationError } from "@keelson/core";
import type { KindController, RunningController } from "@keelson/runtime";

function milestone(): PromiseWithResolvers<void> {
  const resolvers = Promise.withResolvers<void>();
  // Nobody has to wait for it.
  resolvers.promise.catch(() => {});
  return resolvers;
}

/** Follows the latest run of a controller, so that its start and stop can be awaited. */
export class Lifecycle {
  readonly #name: string;
  #running: KindController | undefined;
  #hasRun = false;
  #started = milestone();
  #stopped = milestone();

  constructor(name: string) {
    this.#name = name;
  }

  get running(): KindController {
    if (this.#running) return this.#running;
    throw new ConfigurationError(
      `Controller "${this.#name}" is not running: start its operator and await whenStarted()`,
    );
  }

  whenStarted(): Promise<void> {
    return this.#started.promise;
  }

  whenStopped(): Promise<void> {
    return this.#stopped.promise;
  }

  follow(controller: KindController): RunningController {
    if (this.#hasRun) [this.#started, this.#stopped] = [milestone(), milestone()];
    this.#hasRun = true;
    this.#running = controller;
    const [started, stopped] = [this.#started, this.#stopped];
    return {
      get activity() {
        return controller.activity;
      },
      get problem() {
        return controller.problem;
      },
      hurry: (options) => controller.hurry(options),
      whenSynced: (signal) => controller.whenSynced(signal),
      run: async (signal) => {
        controller.whenSynced(signal).then(started.resolve, started.reject);
        try {
          await controller.run(signal);
        } finally {
          if (this.#running === controller) this.#running = undefined;
          started.reject(
            new ConfigurationError(`Controller "${this.#name}" stopped before its caches were filled`),
          );
          stopped.resolve();
        }
      },
    };
  }
}
