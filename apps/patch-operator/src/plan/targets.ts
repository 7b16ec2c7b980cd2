import { type Client, matchesSelector, type Scope, type Stored } from "@keelson/operator";
import type { PreparedEntry } from "./entry.ts";

export function nameSelector(name: string | undefined): string | undefined {
  return name ? `metadata.name=${name.replaceAll(/[\\,=]/g, "\\$&")}` : undefined;
}

/** As much of the selection as the server can make. */
export function scopeOf({ kind, target }: PreparedEntry): Scope {
  return {
    namespace: (kind.namespaced && target.namespace) || undefined,
    labelSelector: target.labelSelector,
    fieldSelector: nameSelector(target.name),
  };
}

export function isSelected({ kind, target }: PreparedEntry, { metadata }: Stored): boolean {
  return (
    (!target.name || target.name === metadata.name) &&
    (!kind.namespaced || !target.namespace || target.namespace === metadata.namespace) &&
    matchesSelector(target.labelSelector ?? {}, metadata.labels) &&
    matchesSelector(target.annotationSelector ?? {}, metadata.annotations)
  );
}

export async function listTargets(
  client: Client,
  entry: PreparedEntry,
  options: { signal?: AbortSignal; metadataOnly?: boolean } = {},
): Promise<Stored[]> {
  const targets: Stored[] = [];
  for await (const { items } of client.listPages(entry.kind, { ...scopeOf(entry), ...options })) {
    targets.push(...items.filter((object) => isSelected(entry, object)));
  }
  return targets;
}
