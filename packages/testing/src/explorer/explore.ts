import { ConfigurationError } from "@keelson/core";
import type { TestCluster } from "../cluster/test-cluster.ts";
import { abridge } from "../cluster/timeline.ts";
import { Baseline, type Verdict } from "./baseline.ts";
import { concurrencyOf } from "./concurrency.ts";
import { Budget, onCluster } from "./harness.ts";
import type { ExploreOptions } from "./options.ts";
import { type Faults, idOf, parseFaults, planPairs, planPerturbations, shuffle } from "./perturbation.ts";
import type { Report } from "./report.ts";
import { type RunResult, runSteps } from "./run.ts";

const TIMELINE_LENGTH = 36;
const USUAL_PAIRS = 1 / 3;

function choose({ only, seed = 0, operator }: ExploreOptions, baseline: Baseline): Faults[] {
  const plan = planPerturbations({ ...baseline.survey, hasWebhooks: operator.webhooks !== undefined });
  if (only === undefined)
    return shuffle(
      seed,
      plan.map((each) => [each]),
    );
  if (only === "none") return [];
  const chosen = parseFaults(only, plan);
  if (chosen) return [chosen];
  throw new ConfigurationError(
    `These steps have no perturbation "${only}": copy one from a report's "explored"`,
  );
}

async function exploreOn(cluster: TestCluster, options: ExploreOptions): Promise<Omit<Report, "seconds">> {
  const { seed = 0 } = options;
  const report: Omit<Report, "seconds"> = { failures: [], explored: [], notExplored: [], masked: [] };
  const budget = new Budget(options, () => report.failures.length);
  const fail = (perturbation: string, { session }: RunResult, verdict: Verdict): void => {
    const { cause, message, differences = [] } = verdict;
    const timeline = abridge(session.timeline.lines, TIMELINE_LENGTH);
    const replay = `only: '${perturbation.replaceAll(/['\\]/g, "\\$&")}', seed: ${seed}`;
    report.failures.push({ perturbation, cause, message, differences, timeline, replay });
  };

  const clean: RunResult[] = [];
  while (clean.length < 2) {
    const run = await runSteps(cluster, options, []);
    if (run.stop?.type === "failed") fail("none", run, run.stop);
    if (run.stop) return { ...report, notExplored: [{ perturbation: "all", why: "the clean run failed" }] };
    clean.push(run);
  }
  const baseline = new Baseline(...(clean as [RunResult, RunResult]));
  const isWanted = (faults: Faults): boolean => {
    const perturbation = idOf(faults);
    if (options.only !== undefined || !options.skip?.(perturbation)) return true;
    report.notExplored.push({ perturbation, why: "skipped" });
    return false;
  };
  const queue = choose(options, baseline).filter(isWanted);
  const pairs = { seed, count: options.only === undefined ? (options.pairs ?? USUAL_PAIRS) : 0 };
  const concurrency = concurrencyOf(options, clean[0]?.session.inventory.wroteClusterScoped === true);

  await budget.spendOn(queue, concurrency, async (faults) => {
    const perturbation = idOf(faults);
    const run = await runSteps(cluster, options, faults);
    const verdict = baseline.judge(run, faults);
    if (verdict) fail(perturbation, run, verdict);
    if (run.stop?.type === "not applicable") report.notExplored.push({ perturbation, why: run.stop.why });
    else if (!run.injector.hasInjectedAll)
      report.notExplored.push({ perturbation, why: "this run did not reach that point" });
    else {
      report.explored.push(perturbation);
      // Ahead of the rest, so that a budget leaves room for pairs.
      if (faults.length === 1 && !verdict)
        queue.unshift(...planPairs(faults[0], run.injector.recovery, pairs).filter(isWanted));
    }
  });
  report.notExplored.push(...queue.map((each) => ({ perturbation: idOf(each), why: "over budget" })));
  return { ...report, masked: baseline.masked };
}

/**
 * Plays the steps twice without faults, then once for each crash, lost response, refusal, downtime, stale cache, unseen
 * state, edit or deletion of a child and restore, and for some pairs. A run fails if it does not settle, breaks an invariant,
 * ends in another state, or creates or deletes more than the clean runs did.
 */
export async function explore(options: ExploreOptions): Promise<Report> {
  const { steps, pairs = 0 } = options;
  if (!Array.isArray(steps) || steps.length === 0)
    throw new ConfigurationError('Give "explore" at least one step');
  if (!(pairs >= 0)) throw new ConfigurationError('"pairs" must be a number from 0');
  return onCluster(options, (cluster) => exploreOn(cluster, options));
}
