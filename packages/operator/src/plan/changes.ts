import {
  isRecord,
  isTerminating,
  jsonEqual,
  type KubeObject,
  LAST_APPLIED_ANNOTATION,
  type Stored,
  stringifyJson,
} from "@keelson/core";
import { type FieldChange, fieldChanges, type FieldStep } from "@keelson/patch";
import { CONTENT_ANNOTATION } from "@keelson/runtime/internal";
import { type Named, named } from "./subject.ts";
import type { Written } from "./view/overlay.ts";

const MASK = "[redacted]";

/** One object that the build would change. */
export interface PlannedChange extends Named {
  action: "create" | "update" | "delete" | "recreate" | "refused";
  restartsPods: boolean;
  /** The objects whose reconciles make it. */
  by: Named[];
  fields: { path: string; before?: unknown; after?: unknown }[];
  /** Why it is refused. */
  message?: string;
}

interface Workload extends KubeObject {
  spec?: { template?: unknown; replicas?: number; paused?: boolean; updateStrategy?: { type?: string } };
}

function actionOf({ before, after }: Written): PlannedChange["action"] | undefined {
  if (!before) return after && "create";
  if (!after || (isTerminating(after) && !isTerminating(before))) return "delete";
  return before.metadata.uid === after.metadata.uid ? "update" : "recreate";
}

function restartsPods(
  action: PlannedChange["action"],
  { kind, before, after, orphans }: Written,
  changes: readonly FieldChange[],
): boolean {
  if (kind.apiVersion === "v1" && kind.kind === "Pod")
    return action === "update" ? changes.some(({ path }) => path.at(-1) === "image") : action !== "create";
  const [old, { spec } = {}]: (Workload | undefined)[] = [before, after];
  if (!/^(apps|batch)\//.test(kind.apiVersion) || !old?.spec?.template || !spec) return false;
  if (old.spec.replicas === 0 || spec.replicas === 0) return false;
  if (action === "recreate" && !orphans) return true;
  const rolls = kind.kind !== "ReplicaSet" && !spec.paused && spec.updateStrategy?.type !== "OnDelete";
  return rolls && changes.some(({ path }) => path[0] === "spec" && path[1] === "template");
}

/** A change for each scalar, so that long values stay readable and compare well across objects. */
function leavesOf(value: unknown, path: FieldStep[]): FieldChange[] {
  const members: [FieldStep, unknown][] = Array.isArray(value)
    ? value.some(isRecord)
      ? value.map((item: { name?: string }, index) => [{ index, name: item?.name }, item])
      : []
    : Object.entries(isRecord(value) ? value : {});
  if (members.length === 0) return value === undefined ? [] : [{ path, after: value }];
  const isNamedItem = typeof path.at(-1) === "object" && members.length > 1;
  return members.flatMap(([step, member]) =>
    isNamedItem && step === "name" ? [] : leavesOf(member, [...path, step]),
  );
}

/** What the author asked for, without the name and the marks that every child gets. */
function contentOf({
  apiVersion: _version,
  kind: _kind,
  metadata = {},
  ...content
}: KubeObject): FieldChange[] {
  const { labels, annotations } = metadata;
  return leavesOf({ metadata: { labels, annotations }, ...content }, []).filter(
    ({ path: [top, , key] }) =>
      top !== "metadata" || (typeof key === "string" && !key.startsWith("keelson.dev/")),
  );
}

function valueAt(object: unknown, path: readonly FieldStep[]): unknown {
  return path.reduce<unknown>((value, step) => {
    if (typeof step === "string") return isRecord(value) ? value[step] : undefined;
    if (!Array.isArray(value)) return undefined;
    return step.name === undefined
      ? value[step.index]
      : value.find((item) => isRecord(item) && item.name === step.name);
  }, object);
}

function differences(
  { before, after, sent = {} }: Written,
  action: string,
  withStatus: boolean,
): FieldChange[] {
  if (!after || action === "delete") return [];
  // A successor has no defaults yet, so only what it asks for can be compared.
  if (!before || action === "recreate") {
    return contentOf(sent)
      .map((leaf) => ({ ...leaf, before: valueAt(before, leaf.path) }))
      .filter((leaf) => !jsonEqual(leaf.before, leaf.after));
  }
  const compared = (object: Stored): Stored =>
    withStatus ? object : Object.assign({ ...object }, { status: undefined });
  const changes = fieldChanges(compared(before), compared(after));
  // The digest follows from the other changes, and would make like ones look different.
  const asked = changes.filter(({ path }) => !path.includes(CONTENT_ANNOTATION));
  return asked.length > 0 ? asked : changes;
}

function maskValue(
  value: unknown,
  mask: (text: string) => string,
  maskKey: (text: string) => string,
): unknown {
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask, maskKey));
  if (isRecord(value)) {
    const masked = Object.entries(value).map(([key, field]) => [
      maskKey(key),
      key === LAST_APPLIED_ANNOTATION ? MASK : maskValue(field, mask, maskKey),
    ]);
    return Object.fromEntries(masked);
  }
  if (value === undefined || value === null) return value;
  const text = `${value as string | number | boolean}`;
  return mask(text) === text ? value : mask(text);
}

function masksIn(value: unknown): number {
  return (stringifyJson(value ?? null) ?? "").split(MASK).length - 1;
}

function pathText(path: readonly FieldStep[], mask: (text: string) => string): string {
  const steps = path.map((step) => {
    if (typeof step === "object") return `[${step.name === undefined ? step.index : mask(step.name)}]`;
    return /^[\w-]+$/.test(step) ? `.${mask(step)}` : `[${JSON.stringify(mask(step))}]`;
  });
  return steps.join("").replace(/^\./, "");
}

/** How a written object differs from the server's, if it does. */
export function changeOf(
  written: Written,
  { by, mask, withStatus }: { by: Named[]; mask: (text: string) => string; withStatus: boolean },
): PlannedChange | undefined {
  const { kind, ref } = written;
  const action = actionOf(written);
  if (!action) return undefined;
  const changes = differences(written, action, withStatus);
  if (action === "update" && changes.length === 0) return undefined;
  const isSecret = kind.apiVersion === "v1" && kind.kind === "Secret";
  const fields = changes.map(({ path, before, after }) => {
    const isHidden =
      (isSecret && (path[0] === "data" || path[0] === "stringData")) ||
      path.includes(LAST_APPLIED_ANNOTATION);
    const show = (value: unknown): unknown => maskValue(value, isHidden ? () => MASK : mask, mask);
    const [old, next] = [show(before), show(after)];
    // Where a Secret's value goes, its former value was, which no reconcile reads any more.
    const wasSecret = old !== undefined && masksIn(old) < masksIn(next);
    return { path: pathText(path, mask), before: wasSecret ? MASK : old, after: next };
  });
  return { action, ...named(kind, ref), restartsPods: restartsPods(action, written, changes), by, fields };
}
