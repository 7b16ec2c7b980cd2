import { ConfigurationError, systemClock, toMilliseconds } from "@keelson/core";
import { startTestCluster, type TestCluster } from "../cluster/test-cluster.ts";
import { abridge } from "../cluster/timeline.ts";
import { Baseline, type Verdict } from "./baseline.ts";
import { concurrencyOf } from "./concurrency.ts";
import type { ExploreOptions } from "./options.ts";
import { type Faults, idOf, parseFaults, planPairs, planPerturbations, shuffle } from "./perturbation.ts";
import type { Report } from "./report.ts";
import { type RunResult, runSteps } from "./run.ts";

const TIMELINE_LENGTH = 36;
const PROGRESS_INTERVAL = 5000;
const USUAL_PAIRS = 1 / 3;

export function progressPrinter(name: string): NonNullable<ExploreOptions["onProgress"]> {
  let last = systemClock.monotonic();
  return ({ done, total, failures }) => {
    if (systemClock.monotonic() - last < PROGRESS_INTERVAL) return;
    last = systemClock.monotonic();
    process.stderr.write(`Exploring ${name}: ${done} of ${total} runs, ${failures} failed\n`);
  };
}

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
  const { operator, seed = 0, budget = {}, signal, onProgress = progressPrinter(operator.name) } = options;
  const deadline =
    systemClock.monotonic() + (budget.time === undefined ? Infinity : toMilliseconds(budget.time));
  const report: Omit<Report, "seconds"> = { failures: [], explored: [], notExplored: [], masked: [] };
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

  const { runs: mostRuns = Infinity, failures: mostFailures = Infinity } = budget;
  let started = 0;
  let done = 0;
  const mayStart = (): boolean =>
    started < mostRuns &&
    systemClock.monotonic() < deadline &&
    report.failures.length < mostFailures &&
    !signal?.aborted;
  const work = async (): Promise<void> => {
    for (let faults; mayStart() && (faults = queue.shift());) {
      started++;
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
      const total = Math.min(started + queue.length, mostRuns);
      onProgress({ done: ++done, total, failures: report.failures.length });
    }
  };
  // Every run must have ended before the cluster may stop.
  const results = await Promise.allSettled(Array.from({ length: concurrency }, work));
  for (const result of results) if (result.status === "rejected") throw result.reason;
  signal?.throwIfAborted();
  report.notExplored.push(...queue.map((each) => ({ perturbation: idOf(each), why: "over budget" })));
  return { ...report, masked: baseline.masked };
}

/**
 * Plays the steps twice without faults, then once for each crash, lost response, refusal, downtime, stale cache, unseen
 * state, edit or deletion of a child and restore, and for some pairs. A run fails if it does not settle, breaks an invariant,
 * ends in another state, or creates or deletes more than the clean runs did.
 */
export async function explore(options: ExploreOptions): Promise<Report> {
  const { operator, steps, concurrency = 1, pairs = 0, signal } = options;
  if (!Array.isArray(steps) || steps.length === 0)
    throw new ConfigurationError('Give "explore" at least one step');
  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new ConfigurationError('"concurrency" must be a whole number from 1');
  if (!(pairs >= 0)) throw new ConfigurationError('"pairs" must be a number from 0');
  const since = systemClock.monotonic();
  const cluster = options.cluster ?? (await startTestCluster({ operators: [operator], signal }));
  try {
    return { ...(await exploreOn(cluster, options)), seconds: (systemClock.monotonic() - since) / 1000 };
  } finally {
    if (!options.cluster) await cluster.stop();
  }
}
