import type { Kind, KubeObject } from "@keelson/core";
import {
  explore,
  exploreEdits,
  type ExploreEditsOptions,
  type ExploreOptions,
  formatEditReport,
  formatReport,
  type TestCluster,
  type TestedOperator,
} from "@keelson/testing";

/** What `./run explore` was asked for. Without one, an exploration does only its share of CI. */
export interface Request {
  /** Such as `webapp` or `webapp/faults`. None means all. */
  names: string[];
  seed?: number;
  only?: string;
  match?: string;
}

interface Outcome {
  report: string;
  /** Each with the arguments that replay it, since the report tells only of the first few. */
  failures: string[];
  explored: number;
}

export interface Exploration {
  /** How many runs CI makes. */
  runsInCi: number;
  run(given: { cluster: TestCluster; signal: AbortSignal }, request?: Request): Promise<Outcome>;
}

export interface ExploredApp {
  operator: TestedOperator;
  /** Other people's kinds that must be installed. */
  crds?: readonly (Kind | KubeObject)[];
  /** By name: `faults` and `edits`, and a name of its own for each further scenario or sample. */
  explorations: Record<string, Exploration>;
}

type Make<Options> = (cluster: TestCluster) => Options | Promise<Options>;

function replayOf(only: string, seed = 0): string {
  return `--seed ${seed} --only '${only.replaceAll("'", String.raw`'\''`)}'`;
}

/** CI runs the perturbations that `inCi` names and no others, however a race changes the plan. A pair needs its first too. */
export function faults(make: Make<ExploreOptions>, inCi: readonly string[] = []): Exploration {
  function choose({ skip }: ExploreOptions, request: Request | undefined): Partial<ExploreOptions> {
    if (!request) return { pairs: Infinity, skip: (id) => !inCi.includes(id) };
    const { seed, only, match = "" } = request;
    return { seed, only, skip: (id) => !new RegExp(match).test(id) || skip?.(id) === true };
  }
  return {
    runsInCi: inCi.length,
    async run(given, request) {
      const scenario = await make(given.cluster);
      const report = await explore({ ...scenario, ...given, ...choose(scenario, request) });
      return {
        report: formatReport(report),
        failures: report.failures.map(
          ({ perturbation, message }) =>
            `${replayOf(perturbation, request?.seed)}  # ${message.split("\n")[0]}`,
        ),
        explored: report.explored.length,
      };
    },
  };
}

/** CI makes the one edit of `inCi`. */
export function edits<K extends Kind>(
  make: Make<ExploreEditsOptions<K>>,
  inCi?: ExploreEditsOptions["only"],
): Exploration {
  return {
    runsInCi: inCi ? 1 : 0,
    async run(given, request) {
      const only = request ? request.only && JSON.parse(request.only) : inCi;
      const report = await exploreEdits({
        ...(await make(given.cluster)),
        ...given,
        seed: request?.seed,
        only,
      });
      return {
        report: formatEditReport(report),
        failures: report.failures.map(
          ({ edit, replay }) => `${replayOf(JSON.stringify(replay), request?.seed)}  # ${edit}`,
        ),
        explored: report.explored.length,
      };
    },
  };
}
