import {
  ConfigurationError,
  type CustomResourceDefinition,
  isRecord,
  type JSONSchemaProps,
  type Kind,
} from "@keelson/core";
import type { TestCluster } from "../cluster/test-cluster.ts";
import { abridge } from "../cluster/timeline.ts";
import { concurrencyOf } from "../explorer/concurrency.ts";
import { Budget, onCluster } from "../explorer/harness.ts";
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
  const failed = new Set<string>();
  const budget = new Budget(options, () => failed.size);
  const oracles = new Oracles(cluster, options);
  const { refusal, stages, wroteClusterScoped } = await oracles.create(sample);
  if (refusal !== undefined) throw new ConfigurationError(`The server refuses the sample: ${refusal}`);
  // Every edit of such a sample would be excused.
  if (stages[0]?.declined && !options.only)
    throw new ConfigurationError(
      `The operator turns the sample down (${stages[0].trouble}): give one that works as "from"`,
    );

  const failures = new Map<string, EditFailure>();
  const explored: string[] = [];
  const notExplored: EditReport["notExplored"] = [];
  /** By covered field: whether an edit of it changed anything. */
  const effects = new Map<string, boolean>();
  const carriedOut = new Set<string>();
  const finding = await oracles.judgeSpec(sample);
  if (finding)
    failures.set("", failureOf({ edit: { field: "", id: "none", before: sample, after: sample }, finding }));

  const edits = finding ? [] : await plan.edits(cluster);
  const explore = async (edit: PlannedEdit): Promise<unknown> => {
    const { id, field } = edit;
    if (failed.has(field)) return notExplored.push({ edit: id, why: "its field has failed already" });
    const verdict = await oracles.judge(edit);
    if (verdict.type === "refused")
      return notExplored.push({ edit: id, why: "the server refuses it", refusal: verdict.refusal });
    explored.push(id);
    effects.set(field, verdict.type === "failed" || verdict.hasEffect || effects.get(field) === true);
    if (verdict.type === "failed" || !verdict.isDeclined) carriedOut.add(field);
    if (verdict.type === "passed" || failed.has(field) || !budget.hasRoomForFailure) return undefined;
    failed.add(field);
    const smallest = await shrink(oracles, edit, verdict.finding, () => !options.only && budget.hasTime);
    return failures.set(field, failureOf(smallest));
  };
  const concurrency = concurrencyOf(options, wroteClusterScoped || mayCreateClusterScoped(options.operator));
  await budget.spendOn(edits, concurrency, explore);
  const effectsIn = (field: string): boolean[] =>
    [...effects].flatMap(([name, hasEffect]) => (isWithin(name, field) ? [hasEffect] : []));
  return {
    failures: [...failures.values()],
    explored,
    notExplored: [...notExplored, ...edits.map(({ id }) => ({ edit: id, why: "over budget" }))],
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
  const plan = planOf(untyped);
  return onCluster(options, (cluster) => exploreOn(cluster, untyped, plan));
}
