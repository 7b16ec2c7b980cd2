import type { Outcome, Trigger } from "@keelson/operator";
import { type Attempt, ControlLoop, type ControllerHost } from "@keelson/runtime";

export interface Task {
  enqueue(trigger: Trigger): void;
  close(): void;
}

/** A control loop whose keys each carry their own function: one per entry, target and finalizer. */
export class Tasks {
  readonly loop: ControlLoop;
  readonly #work = new Map<string, (attempt: Attempt) => Promise<Outcome>>();

  constructor({ workers, clock, logger, halt, metrics }: ControllerHost) {
    const name = "patch-reconciler";
    const reconcile = (key: string, attempt: Attempt): Promise<Outcome> | undefined =>
      this.#work.get(key)?.(attempt);
    this.loop = new ControlLoop({
      name,
      workers,
      clock,
      logger,
      halt,
      reconcile,
      timeout: "90s",
      meter: metrics.meter(name),
    });
  }

  /** A task never runs alongside an earlier one with the same key. */
  open(key: string, work: (attempt: Attempt) => Promise<Outcome>): Task {
    this.#work.set(key, work);
    const isOpen = (): boolean => this.#work.get(key) === work;
    return {
      enqueue: (trigger) => void (isOpen() && this.loop.enqueue(key, trigger)),
      close: () => {
        if (!isOpen()) return;
        this.#work.delete(key);
        this.loop.forget(key);
      },
    };
  }
}
