import type { Difference } from "./end-state.ts";

export interface Failure {
  /** The id of the perturbation, or `none` for the clean run. */
  perturbation: string;
  cause: "unsettled" | "invariant" | "step" | "end state" | "count";
  message: string;
  differences: readonly Difference[];
  timeline: readonly string[];
  /** Add these options to the `explore` call to see it again. */
  replay: string;
}

export interface Report {
  failures: Failure[];
  /** The ids of the perturbations that were run. */
  explored: string[];
  notExplored: { perturbation: string; why: string }[];
  /** Fields that differed between the two clean runs, whose values were therefore not compared. */
  masked: readonly string[];
  seconds: number;
}

const MOST_DIFFERENCES = 10;
const MOST_FAILURES = 5;

function formatFailure({ perturbation, message, differences, timeline, replay }: Failure): string {
  const fields = differences
    .slice(0, MOST_DIFFERENCES)
    .map(
      ({ object, path, expected = "absent", actual = "absent" }) =>
        `  ${`${object} ${path}`.trim()}: ${actual}, but ${expected} in the clean run`,
    );
  return [`FAILED ${perturbation}`, message, ...fields, "", ...timeline, "", `Replay with: ${replay}`].join(
    "\n",
  );
}

/** For people: the first few failures as timelines, then what was and was not explored. */
export function formatReport({ failures, explored, notExplored, seconds }: Report): string {
  const skipped = [...Map.groupBy(notExplored, ({ why }) => why)].map(
    ([why, same]) => `Not explored: ${same.length} (${why})`,
  );
  const summary = `${explored.length} perturbations explored in ${seconds.toFixed(1)} s; ${failures.length} failed`;
  return [...failures.slice(0, MOST_FAILURES).map(formatFailure), [summary, ...skipped].join("\n")].join(
    "\n\n",
  );
}
