import {
  type Client,
  ConfigurationError,
  isApiError,
  isRecord,
  type KubeObject,
  LAST_APPLIED_ANNOTATION,
  messageOf,
  parseJson,
} from "@keelson/core";
import type { MergeRules, OpenApiModels } from "@keelson/patch";
import { named, type Refusal } from "./subject.ts";

type Edited = KubeObject & { apiVersion: string; kind: string; metadata: { name: string } };

function objectsIn(document: unknown): Edited[] {
  if (isRecord(document) && document.kind === "List" && Array.isArray(document.items))
    return document.items.flatMap(objectsIn);
  const { apiVersion, kind, metadata } = isRecord(document) ? document : {};
  const name = isRecord(metadata) ? metadata.name : undefined;
  if ([apiVersion, kind, name].every((text) => text && typeof text === "string")) return [document as Edited];
  throw new ConfigurationError("Give each object in the file its apiVersion, kind and metadata.name");
}

/** The fields of `wanted`, and a removal for each field or keyed item that `earlier` had and it has not. */
function patchFrom(earlier: unknown, wanted: unknown, rules: MergeRules | undefined): unknown {
  const key = rules?.strategy === "merge" ? rules.mergeKey : undefined;
  if (key !== undefined && Array.isArray(earlier) && Array.isArray(wanted)) {
    const idOf = (item: unknown): unknown => (isRecord(item) ? item[key] : undefined);
    const [old, ids] = [new Map(earlier.map((item) => [idOf(item), item])), new Set(wanted.map(idOf))];
    const gone = [...old.keys()].filter((id) => !ids.has(id)).map((id) => ({ [key]: id, $patch: "delete" }));
    return [...wanted.map((item) => patchFrom(old.get(idOf(item)), item, rules?.elements)), ...gone];
  }
  if (!isRecord(earlier) || !isRecord(wanted) || rules?.strategy === "replace") return wanted;
  const removed = Object.keys(earlier).map((name) => [name, null]);
  const kept = Object.entries(wanted).flatMap(([name, value]) => {
    const [old, inner] = [earlier[name], rules?.fields?.get(name) ?? rules?.elements];
    const isSet =
      inner?.strategy === "merge" && !inner.mergeKey && Array.isArray(old) && Array.isArray(value);
    const gone = isSet ? old.filter((item) => !value.includes(item)) : [];
    const field = [name, patchFrom(old, value, inner)];
    return gone.length > 0 ? [field, [`$deleteFromPrimitiveList/${name}`, gone]] : [field];
  });
  return Object.fromEntries([...removed, ...kept]);
}

/** Does to each object what `kubectl apply` would, and gives those that the server refuses. */
export async function applyEdits(
  client: Client,
  models: OpenApiModels,
  documents: readonly unknown[],
  namespace: string,
): Promise<Refusal[]> {
  const refusals: Refusal[] = [];
  for (const given of documents.flatMap(objectsIn)) {
    const kind = await client.discover(given);
    const ref = {
      name: given.metadata.name,
      namespace: kind.namespaced ? given.metadata.namespace || namespace : undefined,
    };
    const object = { ...given, metadata: { ...given.metadata, ...ref } };
    const earlier = (await client.get(kind, ref))?.metadata.annotations?.[LAST_APPLIED_ANNOTATION];
    try {
      if (earlier) {
        const annotated = { ...object, metadata: { annotations: {}, ...object.metadata } };
        const model = await models.modelFor(kind);
        const rules = model?.isBuiltIn ? model.rules : undefined;
        const body = patchFrom(parseJson(earlier), annotated, rules) as object;
        await client.patch(kind, ref, { type: rules ? "strategic" : "merge", body }, { strict: true });
      } else await client.apply(kind, object, { fieldManager: "kubectl", force: true });
    } catch (error) {
      if (!isApiError(error) || !error.blamesRequest) throw error;
      refusals.push({ ...named(kind, ref), message: messageOf(error) });
    }
  }
  return refusals;
}
