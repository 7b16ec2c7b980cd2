import {
  type Client,
  createMergePatch,
  isRecord,
  type Patch as Request,
  type Stored,
} from "@keelson/operator";
import {
  applyMergePatch,
  applyStrategicMergePatch,
  hasDirectives,
  type Model,
  type OpenApiModels,
} from "@keelson/patch";
import { appliedValues, type FieldSet, type Redactor } from "@keelson/runtime";
import { parseYaml } from "@keelson/template";
import type { PreparedEntry } from "./entry.ts";
import { inField, PlanError } from "./failure.ts";
import { pendingOperations } from "./json-operations.ts";
import { templateFunctions } from "./lookup.ts";
import { readSources } from "./sources.ts";
import { contentOf, isStoredAs, withoutStringData } from "./stored-form.ts";

export interface PlanContext {
  /** Reads the sources, and serves `lookup`. */
  client: Client;
  models: Pick<OpenApiModels, "modelFor">;
  /** From `fieldManagerOf`. Send the request under the same name. */
  fieldManager: string;
  signal?: AbortSignal;
  /** Is shown every object that is read, for `describeFailure`. */
  redactor?: Redactor;
}

export interface Write {
  readonly action: "patch";
  /** For `client.patch`. It holds the target's resourceVersion, so a stale one gets 409. */
  readonly request: Request;
  /** The template's output, parsed. */
  readonly rendered: unknown;
  /** What the target has in the places that would change, as a merge patch. */
  readonly replaces: unknown;
  /** Whether the same output would change its own result again, as a removal by index does. */
  readonly repeats: boolean;
}

export type Plan = { readonly action: "none" } | Write;

interface Prediction {
  request: Request;
  before: unknown;
  after: unknown;
  repeats?: boolean;
}

interface Subject {
  entry: PreparedEntry;
  target: Stored;
  model: Model | undefined;
}

function asMap(rendered: unknown): Record<string, unknown> {
  if (isRecord(rendered) && isRecord(rendered.metadata ?? {})) return rendered;
  throw new PlanError(
    "patchTemplate must yield a map. For a list of operations, set patchType to application/json-patch+json",
  );
}

function withMetadata(body: Record<string, unknown>, fields: object): Record<string, unknown> {
  return { ...body, metadata: { ...(isRecord(body.metadata) && body.metadata), ...fields } };
}

function predictJson({ target, model }: Subject, rendered: unknown): Prediction {
  const isTyped = model?.isBuiltIn ?? false;
  const { operations, result } = pendingOperations(target, rendered, isTyped);
  const guard = {
    op: "replace",
    path: "/metadata/resourceVersion",
    value: target.metadata.resourceVersion,
  } as const;
  const repeats = (): boolean => {
    try {
      return !isStoredAs(pendingOperations(result, rendered, isTyped).result, result, { isTyped });
    } catch {
      return true;
    }
  };
  return {
    request: { type: "json", body: [guard, ...operations] },
    before: target,
    after: result,
    repeats: repeats(),
  };
}

function predictMerge({ entry, target, model }: Subject, rendered: unknown): Prediction {
  const patch = asMap(rendered);
  const body = withMetadata(patch, { resourceVersion: target.metadata.resourceVersion });
  if (entry.type === "strategic" && model?.isBuiltIn) {
    return {
      request: { type: "strategic", body },
      before: target,
      after: applyStrategicMergePatch(target, body, model),
    };
  }
  if (entry.type === "strategic" && hasDirectives(patch)) {
    throw new PlanError(
      `${entry.kind.kind} has no strategic merge, so directives such as $patch cannot be used`,
    );
  }
  return { request: { type: "merge", body }, before: target, after: applyMergePatch(target, body) };
}

/** An apply changes nothing when its manager owns exactly the given fields, with the given values. */
function predictApply({ entry, target }: Subject, rendered: unknown, fieldManager: string): Prediction {
  const { apiVersion, kind } = entry.kind;
  const { name, namespace, uid, resourceVersion, managedFields = [] } = target.metadata;
  // Without the uid, an apply would bring a deleted target back.
  const identified = (fields: Record<string, unknown>): Record<string, unknown> =>
    withMetadata(
      { ...fields, apiVersion, kind },
      { name, ...(namespace && { namespace }), uid, resourceVersion },
    );
  const body = identified(withoutStringData(entry.kind, asMap(rendered)));
  const fields = managedFields.find(
    ({ manager, operation, subresource }) =>
      manager === fieldManager && operation === "Apply" && !subresource,
  )?.fieldsV1;
  const owned = fields && Object.keys(fields).length > 0 ? appliedValues(target, fields as FieldSet) : {};
  return { request: { type: "apply", body, force: true }, before: identified(asMap(owned)), after: body };
}

/**
 * Renders an entry for one target, and compares the result with it. Writes nothing.
 * `target` needs its `managedFields`. `sources` are read unless they are given.
 */
export async function planTarget(
  entry: PreparedEntry,
  target: Stored,
  context: PlanContext,
  sources?: readonly unknown[],
): Promise<Plan> {
  const { client, models, fieldManager, signal, redactor } = context;
  redactor?.observe(entry.kind, target);
  const dot = [target, ...(sources ?? (await readSources(entry, target, context)))];
  const functions = templateFunctions(client, { signal, redactor });
  const text = await inField("patchTemplate", () => entry.template.render(dot, { functions, signal }));
  const rendered: unknown = await inField("The output of patchTemplate", () => parseYaml(text));
  if (rendered === null || rendered === undefined) return { action: "none" };

  const subject = { entry, target, model: await models.modelFor(entry.kind, { signal }) };
  const predict = { json: predictJson, merge: predictMerge, strategic: predictMerge, apply: predictApply }[
    entry.type
  ];
  const { request, repeats = false, ...states } = predict(subject, rendered, fieldManager);
  const before = contentOf(entry.kind, states.before);
  const after = contentOf(entry.kind, states.after);
  if (isStoredAs(after, before, { isTyped: subject.model?.isBuiltIn ?? false })) return { action: "none" };
  return { action: "patch", request, rendered, replaces: createMergePatch(after, before), repeats };
}
