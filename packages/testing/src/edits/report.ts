import type { Difference } from "../explorer/end-state.ts";

/** An edit that failed one of the oracles. */
export interface EditFailure {
  /** Such as `spec.replicas: 1 -> 3`, or `none` if the sample itself fails. */
  edit: string;
  /** The oracle that failed. */
  cause: "path independence" | "recovery" | "soundness" | "cleanup";
  message: string;
  differences: readonly Difference[];
  timeline: readonly string[];
  /** The smallest failing edit that was found. Give it as `only` to see it again. */
  replay: { before: object; after: object };
  /** A test to paste, in which `options` stands for those of the call that failed. */
  test: string;
}

/** What `exploreEdits` found, and which fields it covered. */
export interface EditReport {
  /** At most one for each field. */
  failures: EditFailure[];
  /** The edits that were made. */
  explored: string[];
  /** `refusal` is the server's message, for an edit that it refused. */
  notExplored: { edit: string; why: string; refusal?: string | undefined }[];
  /** The fields that at least one edit changed. */
  covered: string[];
  /** The other fields, but for the excluded ones. */
  notCovered: string[];
  /** Covered fields whose edits changed nothing but the spec. A note, and no failure. */
  noEffect: string[];
  /** Fields of which the operator turned every edit down, as immutable or with a `TerminalError`. A note, too. */
  turnedDown: string[];
  /** Fields that differed between two creations of one spec, whose values were therefore not compared. */
  masked: readonly string[];
  seconds: number;
}

const MOST_DIFFERENCES = 10;
const MOST_FAILURES = 5;
const MOST_REFUSALS = 10;

export function testFor(edit: string, { before, after }: EditFailure["replay"]): string {
  return [
    `test(${JSON.stringify(edit)}, async () => {`,
    `  const before = ${JSON.stringify(before)};`,
    `  const after = ${JSON.stringify(after)};`,
    "  const report = await exploreEdits({ ...options, only: { before, after } });",
    "  if (report.failures.length > 0) throw new Error(formatEditReport(report));",
    "});",
  ].join("\n");
}

function formatFailure({ edit, cause, message, differences, timeline, test }: EditFailure): string {
  const fields = differences
    .slice(0, MOST_DIFFERENCES)
    .map(
      ({ object, path, expected = "absent", actual = "absent" }) =>
        `  ${`${object} ${path}`.trim()}: ${actual}, but should be ${expected}`,
    );
  return [`FAILED ${cause}, ${edit}`, message, ...fields, "", ...timeline, "", test].join("\n");
}

/** For people: the first few failures, each with a test to paste, then what was and was not covered. */
export function formatEditReport(report: EditReport): string {
  const { failures, explored, notExplored, covered, notCovered, noEffect, turnedDown, seconds } = report;
  const lists = {
    Covered: covered,
    "Not covered": notCovered,
    "No effect": noEffect,
    "Turned down": turnedDown,
  };
  const refusals = notCovered.flatMap((field) => {
    const refused = notExplored.find(({ edit, refusal }) => refusal && edit.startsWith(`${field}: `));
    return refused ? `Refused ${refused.edit}\n  ${refused.refusal}` : [];
  });
  const summary = [
    `${explored.length} edits explored in ${seconds.toFixed(1)} s; ${failures.length} failed`,
    ...Object.entries(lists).flatMap(([title, fields]) =>
      fields.length > 0 ? `${title}: ${fields.join(", ")}` : [],
    ),
    ...[...Map.groupBy(notExplored, ({ why }) => why)].map(
      ([why, same]) => `Not explored: ${same.length} (${why})`,
    ),
    ...refusals.slice(0, MOST_REFUSALS),
  ];
  return [...failures.slice(0, MOST_FAILURES).map(formatFailure), summary.join("\n")].join("\n\n");
}
