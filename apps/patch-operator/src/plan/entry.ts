import { type Client, type DiscoveredKind, formatSelector, matchesSelector } from "@keelson/operator";
import { compileJsonPath } from "@keelson/patch";
import { compile } from "@keelson/template";
import { PATCH_TYPES, type PatchEntry, type SourceRef, type TargetRef } from "../resource.ts";
import { inField, PlanError } from "./failure.ts";

type Template = ReturnType<typeof compile>;

export interface PreparedSource {
  /** Such as `sourceObjectRefs[0]`. */
  readonly field: string;
  readonly ref: SourceRef;
  readonly kind: DiscoveredKind;
  readonly name: Template;
  /** Absent for a cluster-scoped kind. */
  readonly namespace: Template | undefined;
  readonly select: ((object: unknown) => unknown[]) | undefined;
}

/** An entry with its kinds found and its templates parsed. */
export interface PreparedEntry {
  readonly kind: DiscoveredKind;
  readonly target: TargetRef;
  readonly sources: readonly PreparedSource[];
  readonly template: Template;
  readonly type: (typeof PATCH_TYPES)[keyof typeof PATCH_TYPES];
}

/** Throws a `PlanError` that names the faulty field. `client` is used for discovery alone. */
export async function prepareEntry(
  client: Client,
  entry: PatchEntry,
  { signal }: { signal?: AbortSignal } = {},
): Promise<PreparedEntry> {
  // Parsing needs only the names. Each render brings the functions of its own identity.
  const functions = { lookup: refuseLookup };
  const parse = (field: string, source = ""): Promise<Template> =>
    inField(field, () => compile(source, { functions }));
  const discover = (field: string, { apiVersion, kind }: SourceRef): Promise<DiscoveredKind> => {
    if (!apiVersion || !kind) throw new PlanError(`${field} needs apiVersion and kind`);
    return inField(field, () => client.discover({ apiVersion, kind }, { signal }));
  };

  const { targetObjectRef: target = {}, sourceObjectRefs = [], patchType } = entry;
  const template = await parse("patchTemplate", entry.patchTemplate);
  await inField("targetObjectRef.labelSelector", () => formatSelector(target.labelSelector ?? {}));
  for (const expression of target.annotationSelector?.matchExpressions ?? []) {
    await inField("targetObjectRef.annotationSelector", () =>
      matchesSelector({ matchExpressions: [expression] }, {}),
    );
  }
  const kind = await discover("targetObjectRef", target);
  const sources: PreparedSource[] = [];
  for (const [index, ref] of sourceObjectRefs.entries()) {
    const field = `sourceObjectRefs[${index}]`;
    const { fieldPath } = ref;
    const sourceKind = await discover(field, ref);
    if (!ref.name) throw new PlanError(`${field} needs a name`);
    if (sourceKind.namespaced && !ref.namespace) throw new PlanError(`${field} needs a namespace`);
    sources.push({
      field,
      ref,
      kind: sourceKind,
      name: await parse(`${field}.name`, ref.name),
      namespace: sourceKind.namespaced ? await parse(`${field}.namespace`, ref.namespace) : undefined,
      select: fieldPath ? await inField(`${field}.fieldPath`, () => compileJsonPath(fieldPath)) : undefined,
    });
  }
  return { kind, target, sources, template, type: patchType ? PATCH_TYPES[patchType] : "strategic" };
}

function refuseLookup(): never {
  throw new PlanError("lookup has no identity to read with");
}
