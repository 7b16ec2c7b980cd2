import { styleText } from "node:util";
import { keyOf, stringifyJson } from "@keelson/core";
import type { PlannedChange } from "./changes.ts";
import type { Plan } from "./plan.ts";
import type { Named } from "./subject.ts";

const MOST_NAMES = 3;
/** More diffs than this of the same fields are shown as one. */
const MOST_VARIANTS = 5;
const LONGEST_VALUE = 200;

type Style = Parameters<typeof styleText>[0];
type Paint = (style: Style, text: string) => string;

/** In the order of what matters most. */
const OUTCOMES = {
  restart: { sign: "!", style: "yellow", one: "restarts its pods", many: "restart their pods" },
  refused: { sign: "x", style: "red", one: "is refused", many: "are refused" },
  delete: { sign: "-", style: "red", one: "is deleted", many: "are deleted" },
  recreate: { sign: "!", style: "yellow", one: "is recreated", many: "are recreated" },
  update: { sign: "~", style: "cyan", one: "is updated", many: "are updated" },
  create: { sign: "+", style: "green", one: "is created", many: "are created" },
} as const;

function outcomeOf({ action, restartsPods }: PlannedChange): keyof typeof OUTCOMES {
  return action === "update" && restartsPods ? "restart" : action;
}

function count(number: number, noun: string): string {
  const plural = noun
    .replace(/([^aeiou])y$/, "$1ie")
    .replace(/(ss|x|ch)$/, "$1e")
    .replace(/s?$/, "s");
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

function headline(
  changes: readonly [PlannedChange, ...PlannedChange[]],
  noun: string = changes[0].kind,
): string {
  const [first] = changes;
  const verb = OUTCOMES[outcomeOf(first)][changes.length === 1 ? "one" : "many"];
  const restart = first.action === "recreate" && first.restartsPods ? ", with new pods" : "";
  return `${count(changes.length, noun)} ${verb}${restart}`;
}

function groups<T>(items: readonly T[], keyFor: (item: T) => unknown): [T, ...T[]][] {
  const grouped = Map.groupBy(items, (item) => JSON.stringify(keyFor(item)));
  return [...grouped.values()].sort((a, b) => b.length - a.length) as [T, ...T[]][];
}

function names(objects: readonly Partial<Named>[]): string {
  const shown = objects
    .slice(0, MOST_NAMES)
    .map(({ name = "the operator", namespace }) => keyOf({ name, namespace }));
  const rest = objects.length - shown.length;
  return shown.join(", ") + (rest > 0 ? ` and ${rest.toLocaleString("en")} more` : "");
}

/** Texts that differ only in the names of their own objects are alike. */
function nameless(text: string, objects: readonly Partial<Named>[]): string {
  const own = objects.flatMap(({ name, namespace }) =>
    [name, namespace].filter((each) => each !== undefined),
  );
  return own.reduce((rest, name) => rest.replaceAll(name, "\0"), text);
}

function linesOf({ fields, message }: PlannedChange): string[] {
  const line = (sign: string, path: string, value: unknown): string[] =>
    value === undefined ? [] : [`${sign} ${path}: ${stringifyJson(value)}`];
  return message
    ? [message]
    : fields.flatMap(({ path, before, after }) => [...line("-", path, before), ...line("+", path, after)]);
}

/** A ConfigMap's whole file is too much for one line, and the difference may lie anywhere in it. */
function shortened(line: string, other: string | undefined): string {
  const start = line.indexOf(": ") + 2;
  if (!/^[-+] /.test(line) || line.length - start <= LONGEST_VALUE) return line;
  let same = start;
  while (same < line.length && other?.[same] === line[same]) same++;
  const from = Math.max(start, same - LONGEST_VALUE / 4);
  const [head, tail] = [from > start ? "..." : "", from + LONGEST_VALUE < line.length ? "..." : ""];
  return line.slice(0, start) + head + line.slice(from, from + LONGEST_VALUE) + tail;
}

function showGroup(changes: [PlannedChange, ...PlannedChange[]], isExample: boolean, paint: Paint): string[] {
  const { sign, style } = OUTCOMES[outcomeOf(changes[0])];
  const lines = linesOf(changes[0]).map((line, index, all) => {
    const text = shortened(line, all[line.startsWith("-") ? index + 1 : index - 1]);
    return line.startsWith("+ ") ? paint("green", text) : line.startsWith("- ") ? paint("red", text) : text;
  });
  const note = isExample ? [paint("dim", "The values differ. These are those of the first.")] : [];
  const title = `${paint(style, `${sign} ${headline(changes)}`)}: ${names(changes)}`;
  return ["", title, ...[...lines, ...note].map((line) => `    ${line}`)];
}

function showChanges(changes: readonly PlannedChange[], paint: Paint): string[] {
  const text = (change: PlannedChange, lines: string[]): string =>
    nameless(lines.join("\n"), [change, ...change.by]);
  const shapes = groups(changes, (change) => {
    const fields = change.fields.map(
      ({ path, before, after }) => `${path} ${before === undefined} ${after === undefined}`,
    );
    return [change.kind, outcomeOf(change), change.restartsPods, text(change, fields)];
  });
  return Object.keys(OUTCOMES).flatMap((outcome) =>
    shapes
      .filter(([first]) => outcomeOf(first) === outcome)
      .flatMap((shape) => {
        const variants = groups(shape, (change) => text(change, linesOf(change)));
        // A refusal's reason is never hidden behind another's.
        if (variants.length <= MOST_VARIANTS || outcome === "refused")
          return variants.flatMap((each) => showGroup(each, false, paint));
        return showGroup(shape, true, paint);
      }),
  );
}

function summaryOf({ objects, changes, unknown, crds, permissions }: Plan): string {
  const clauses = Object.keys(OUTCOMES).flatMap((outcome) => {
    const alike = changes.filter((change) => outcomeOf(change) === outcome);
    const isRefusal = outcome === "refused";
    const kinds = groups(alike, ({ kind, restartsPods }) => isRefusal || [kind, restartsPods]);
    return kinds.map((group) => headline(group, isRefusal ? "change" : undefined));
  });
  const unfollowed = groups(unknown, ({ kind, namespace, name }) => [kind, namespace, name]).length;
  const problems = crds.flatMap((crd) => crd.problems).length;
  const parts = [
    problems > 0 && `${count(problems, "problem")} with the CRDs`,
    ...(clauses.length > 0 ? clauses : [`No changes for ${count(objects, "object")}`]),
    crds.length > 0 && `${count(crds.length, "CRD")} to apply first`,
    permissions.length > 0 && count(permissions.length, "new permission"),
    unfollowed > 0 && `${unfollowed.toLocaleString("en")} not followed to the end`,
  ];
  return `${parts.filter(Boolean).join("; ")}.`;
}

/** One line for each resource. */
function showPermissions(permissions: readonly string[]): string[] {
  const pairs = permissions.map((permission) => permission.split(" on "));
  return groups(pairs, ([, resource]) => resource).map(
    (group) => `    ${group.map(([verb]) => verb).join(", ")} on ${group[0][1]}`,
  );
}

/** A plan for people: a summary, and then each distinct diff once. */
export function formatPlan(plan: Plan, stream: NodeJS.WriteStream): string {
  const paint: Paint = (style, text) => styleText(style, text, { stream });
  const crds = plan.crds.flatMap(({ name, action, problems, warnings }) => [
    "",
    paint(
      "cyan",
      `${action === "create" ? "+" : "~"} The CRD ${name} is ${action === "create" ? "new" : "changed"}`,
    ),
    ...problems.map((problem) => `    ${paint("red", `error: ${problem}`)}`),
    ...warnings.map((warning) => `    ${paint("yellow", `warning: ${warning}`)}`),
  ]);
  const permissions =
    plan.permissions.length > 0
      ? ["", paint("cyan", "+ The manifests grant"), ...showPermissions(plan.permissions)]
      : [];
  const unknown = groups(plan.unknown, (each) => [each.kind, nameless(each.message, [each])]).flatMap(
    (group) => {
      const [{ kind, message }] = group;
      const title = kind ? `? ${count(group.length, kind)} not followed to the end` : "? Not followed";
      return ["", `${paint("magenta", title)}: ${names(group)}`, `    ${message}`];
    },
  );
  const lines = [
    paint("bold", summaryOf(plan)),
    ...crds,
    ...permissions,
    ...showChanges(plan.changes, paint),
    ...unknown,
  ];
  return `${lines.join("\n")}\n`;
}
