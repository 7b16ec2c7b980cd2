import { Reference } from "./end-state.ts";
import type { Faults, Survey } from "./perturbation.ts";
import type { Failure } from "./report.ts";
import type { RunResult } from "./run.ts";

export type Verdict = Pick<Failure, "cause" | "message"> & Partial<Pick<Failure, "differences">>;

/** Two runs without faults, by which the others are planned and judged. */
export class Baseline {
  readonly #runs: readonly [RunResult, RunResult];
  /** By step. */
  readonly #references = new Map<number, Reference>();

  constructor(first: RunResult, second: RunResult) {
    this.#runs = [first, second];
    for (const [step, { state }] of first.stages)
      this.#references.set(step, new Reference(state, second.stages.get(step)?.state ?? state));
  }

  get masked(): readonly string[] {
    return [...new Set(this.#references.values().flatMap(({ masked }) => masked))];
  }

  get survey(): Omit<Survey, "hasWebhooks"> {
    const [first, second] = this.#runs;
    // A child with a random name cannot be aimed at.
    const inBoth = (list: "children" | "labelled"): string[][] =>
      [...first.stages].map(([step, stage]) =>
        stage[list].filter((child) => second.stages.get(step)?.[list].includes(child)),
      );
    return {
      points: this.#runs.flatMap(({ injector }) => injector.points),
      resources: this.#runs.flatMap(({ injector }) => [...injector.watched]),
      children: inBoth("children"),
      labelled: inBoth("labelled"),
    };
  }

  judge({ stop, stages, injector }: RunResult, [first]: Faults): Verdict | undefined {
    if (stop?.type === "not applicable") return undefined;
    for (const [step, { state }] of stages) {
      const differences = this.#references.get(step)?.compare(state) ?? [];
      const message =
        step === this.#references.size
          ? "It ended in another state than the clean run"
          : `After step ${step} it did not come back to the state of the clean run`;
      // An invariant that has failed tells more.
      if (differences.length > 0)
        return stop?.cause === "invariant" ? stop : { cause: "end state", message, differences };
    }
    // The child is made again, and perhaps more with it.
    if (stop || first?.type === "delete-child") return stop;
    for (const [tally, { size }] of injector.tallies) {
      const allowed = Math.max(...this.#runs.map((run) => run.injector.tallies.get(tally)?.size ?? 0));
      const [verb, kind] = tally.split(" ");
      if (size > allowed)
        return {
          cause: "count",
          message: `It ${verb} ${size} of kind ${kind}, and the clean run ${allowed}`,
        };
    }
    return undefined;
  }
}
