import {
  ConfigurationError,
  type CustomResourceDefinition,
  isRecord,
  type JSONSchemaProps,
  type Kind,
  systemClock,
  toMilliseconds,
} from "@keelson/core";
import { startTestCluster, type TestCluster } from "../cluster/test-cluster.ts";
import { abridge } from "../cluster/timeline.ts";
import { concurrencyOf } from "../explorer/concurrency.ts";
import { progressPrinter } from "../explorer/explore.ts";
import { withAcceptance } from "./acceptance.ts";
import type { ExploreEditsOptions } from "./options.ts";
import { Oracles } from "./oracles.ts";
import { editableFields, editAt, planEdits, type PlannedEdit } from "./plan-edits.ts";
import { type EditFailure, type EditReport, testFor } from "./report.ts";
import { type Failing, shrink } from "./shrink.ts";
import { isWithin } from "./values.ts";

const TIMELINE_LENGTH = 36;

interface Plan {
  sample: unknown;
  fields: string[];
  edits: (cluster: TestCluster) => Promise<PlannedEdit[]>;
}

function specSchemaOf(kind: Kind | undefined): JSONSchemaProps {
  const definition = kind?.definition as CustomResourceDefinition | undefined;
  const version = definition?.spec.versions.find(({ name }) => kind?.apiVersion.endsWith(`/${name}`));
  const schema = version?.schema?.openAPIV3Schema?.properties?.spec;
  if (!schema)
    throw new ConfigurationError('"kind" needs a schema with a spec: give one from defineResource');
  return schema;
}

/** Checks the options before any cluster starts. */
function planOf(options: ExploreEditsOptions): Plan {
  const { kind, only, seed, values, exclude } = options;
  const from: unknown = options.from;
  const schema = specSchemaOf(kind);
  if (!isRecord(from) || !isRecord(from.spec ?? {}))
    throw new ConfigurationError('"from" must be a sample object, such as { spec: { ... } }');
  const sample = from.spec ?? {};
  if (only === undefined) {
    const edits: Plan["edits"] = (cluster) =>
      withAcceptance(cluster, options, (accepts) =>
        planEdits(schema, sample, { seed, values, exclude, accepts }),
      );
    return { sample, fields: editableFields(schema, options), edits };
  }
  if (!isRecord(only.before) || !isRecord(only.after))
    throw new ConfigurationError('"only" takes two specs, as a failure\'s "replay" has them');
  const edit = editAt({ name: "spec", put: (spec) => spec }, only.before, only.after);
  return { sample: only.before, fields: [], edits: () => Promise.resolve([edit]) };
}

function failureOf({ edit: { id, before, after }, finding }: Failing): EditFailure {
  const replay = { before: before as object, after: after as object };
  const timeline = abridge(finding.timeline, TIMELINE_LENGTH);
  return { edit: id, ...finding, timeline, replay, test: testFor(id, replay) };
}

/** An edit may turn on such a child, though the sample has none. */
function mayCreateClusterScoped({ controllers }: ExploreEditsOptions["operator"]): boolean {
  return controllers
    .flatMap(({ permissions }) => permissions)
    .some(({ kind, verbs }) => !kind.namespaced && verbs.includes("create"));
}

async function exploreOn(
  cluster: TestCluster,
  options: ExploreEditsOptions,
  { sample, fields, ...plan }: Plan,
): Promise<Omit<EditReport, "seconds">> {
  const { operator, budget = {}, signal, onProgress = progressPrinter(operator.name) } = options;
  const deadline =
    systemClock.monotonic() + (budget.time === undefined ? Infinity : toMilliseconds(budget.time));
  const oracles = new Oracles(cluster, options);
  const { refusal, stages, wroteClusterScoped } = await oracles.create(sample);
  if (refusal !== undefined) throw new ConfigurationError(`The server refuses the sample: ${refusal}`);
  // Every edit of such a sample would be excused.
  if (stages[0]?.declined && !options.only)
    throw new ConfigurationError(
      `The operator turns the sample down (${stages[0].trouble}): give one that works as "from"`,
    );

  const failures = new Map<string, EditFailure>();
  const failed = new Set<string>();
  const explored: string[] = [];
  const notExplored: EditReport["notExplored"] = [];
  /** By covered field: whether an edit of it changed anything. */
  const effects = new Map<string, boolean>();
  const carriedOut = new Set<string>();
  const finding = await oracles.judgeSpec(sample);
  if (finding)
    failures.set("", failureOf({ edit: { field: "", id: "none", before: sample, after: sample }, finding }));

  const edits = finding ? [] : await plan.edits(cluster);
  const total = Math.min(edits.length, budget.runs ?? Infinity);
  const hasTime = (): boolean => systemClock.monotonic() < deadline && !signal?.aborted;
  const hasRoom = (): boolean => failed.size < (budget.failures ?? Infinity);
  const explore = async (edit: PlannedEdit): Promise<unknown> => {
    const { id, field } = edit;
    if (failed.has(field)) return notExplored.push({ edit: id, why: "its field has failed already" });
    const verdict = await oracles.judge(edit);
    if (verdict.type === "refused")
      return notExplored.push({ edit: id, why: "the server refuses it", refusal: verdict.refusal });
    explored.push(id);
    effects.set(field, verdict.type === "failed" || verdict.hasEffect || effects.get(field) === true);
    if (verdict.type === "failed" || !verdict.isDeclined) carriedOut.add(field);
    if (verdict.type === "passed" || failed.has(field) || !hasRoom()) return undefined;
    failed.add(field);
    const smallest = await shrink(oracles, edit, verdict.finding, () => !options.only && hasTime());
    return failures.set(field, failureOf(smallest));
  };
  let started = 0;
  let done = 0;
  const work = async (): Promise<void> => {
    for (
      let next = edits[started];
      next && started < total && hasTime() && hasRoom();
      next = edits[started]
    ) {
      started++;
      await explore(next);
      onProgress({ done: ++done, total, failures: failed.size });
    }
  };
  const concurrency = concurrencyOf(options, wroteClusterScoped || mayCreateClusterScoped(operator));
  // Every run must have ended before the cluster may stop.
  const results = await Promise.allSettled(Array.from({ length: concurrency }, work));
  for (const result of results) if (result.status === "rejected") throw result.reason;
  signal?.throwIfAborted();
  const effectsIn = (field: string): boolean[] =>
    [...effects].flatMap(([name, hasEffect]) => (isWithin(name, field) ? [hasEffect] : []));
  return {
    failures: [...failures.values()],
    explored,
    notExplored: [
      ...notExplored,
      ...edits.slice(started).map(({ id }) => ({ edit: id, why: "over budget" })),
    ],
    covered: fields.filter((field) => effectsIn(field).length > 0),
    notCovered: fields.filter((field) => effectsIn(field).length === 0),
    noEffect: fields.filter((field) => effectsIn(field).length > 0 && !effectsIn(field).includes(true)),
    turnedDown: fields.filter((field) => effects.has(field) && !carriedOut.has(field)),
    masked: oracles.masked,
  };
}

/**
 * Edits each field of a sample, with values from the kind's schema. An edit fails if it ends otherwise than
 * creating the edited spec, cannot be undone, causes a panic or a refused child, never settles, or leaves
 * something behind on deletion.
 */
export async function exploreEdits<K extends Kind>(options: ExploreEditsOptions<K>): Promise<EditReport> {
  const untyped = options as ExploreEditsOptions;
  const { operator, concurrency = 1, signal } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new ConfigurationError('"concurrency" must be a whole number from 1');
  const plan = planOf(untyped);
  const since = systemClock.monotonic();
  const cluster = options.cluster ?? (await startTestCluster({ operators: [operator], signal }));
  try {
    return {
      ...(await exploreOn(cluster, untyped, plan)),
      seconds: (systemClock.monotonic() - since) / 1000,
    };
  } finally {
    if (!options.cluster) await cluster.stop();
  }
}
