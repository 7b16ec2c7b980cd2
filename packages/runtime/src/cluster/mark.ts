import { type Clock, formatSelector, sleep } from "@keelson/core";
import { type Cache, type CacheScope, isAtLeast } from "./cache.ts";

/** How far one cache had got, its owner's writes included. */
interface CacheMark {
  /** By namespace, or under "" for all. */
  versions: Record<string, string>;
  /** The keys of which it knew more than any version can say. They must be read live. */
  doubted: string[];
}

/** What one process leaves for the next, by the id of each cache's scope. */
export type Mark = Record<string, CacheMark>;

/** With more, a fresh list is cheaper than the live reads. */
const MOST_DOUBTED = 100;

function isText(value: unknown): value is string {
  return typeof value === "string";
}

/** A mark has been stored in the cluster, where anything may have been made of it. */
export function cacheMarkIn(mark: unknown, id: string): CacheMark | undefined {
  const found = (mark as Partial<Record<string, Partial<CacheMark> | null>> | null | undefined)?.[id];
  const { versions, doubted } = found ?? {};
  if (!versions || !Object.values(versions).every(isText)) return undefined;
  return Array.isArray(doubted) && doubted.every(isText) ? { versions, doubted } : undefined;
}

/** The same in every process that asks for this scope. */
function idOf(scope: CacheScope): string {
  const { kind, namespace, name, labelSelector, metadataOnly, keeper, optional } = scope;
  const parts = [kind.apiVersion, kind.plural, namespace, name, formatSelector(labelSelector ?? ""), keeper];
  return [...parts, metadataOnly ? "metadata" : "", optional ? "optional" : ""].join(";");
}

/** What a cache with this scope must reach to show nothing older than the mark's did. */
export function goalOf(scope: CacheScope, mark: unknown): CacheMark | undefined {
  return cacheMarkIn(mark, idOf(scope));
}

function cacheMarkOf({ scope, unsynced, progress }: Cache): CacheMark | undefined {
  const { informers, reached, ahead, doubts } = progress;
  const doubted = doubts.keys();
  // A filter with no name cannot be recognized elsewhere.
  if (scope.keeps && !scope.keeper) return undefined;
  if (unsynced.length > 0 || doubted.length > MOST_DOUBTED) return undefined;
  const versions = Object.fromEntries(reached);
  for (const { object, state } of ahead.values()) {
    // A delete's answer has no version.
    if (state === "deleted") return undefined;
    const { namespace = "", resourceVersion } = object.metadata;
    const at = informers.has("") ? "" : namespace;
    if (!isAtLeast(versions[at], resourceVersion)) versions[at] = resourceVersion;
  }
  return { versions, doubted };
}

/** It leaves out the caches of which it cannot be said how far they have got. */
export function markOf(caches: readonly Cache[]): Mark {
  const mark: Mark = {};
  for (const cache of caches) {
    const own = cacheMarkOf(cache);
    if (own) mark[idOf(cache.scope)] = own;
  }
  return mark;
}

/** For the caches of one resource. Each takes the doubts of all, since one that the mark does not name may share an informer. */
export function inheritDoubts(caches: readonly Cache[], mark: unknown): void {
  for (const key of caches.flatMap(({ scope }) => goalOf(scope, mark)?.doubted ?? [])) {
    for (const { progress } of caches) {
      progress.doubts.raise(key);
      progress.doubts.fade(key);
    }
  }
}

function hasReached({ progress }: Cache, { versions }: CacheMark): boolean {
  return progress.informers.entries().every(([namespace, { hasSynced, error, resourceVersion }]) => {
    const version = versions[namespace];
    return hasSynced && !error && Boolean(version) && isAtLeast(resourceVersion, version ?? "");
  });
}

/** A quiet watch may never reach a mark, so it gets about as long as a list would take, and a second at most. */
function patienceFor(caches: readonly Cache[]): number {
  return Math.min(1000, 50 + caches.reduce((sum, { size }) => sum + size, 0) / 5);
}

/** Whether all the caches of one resource reach the mark in time. If so, they inherit its doubts. */
export async function reach(
  caches: readonly Cache[],
  mark: unknown,
  clock: Clock,
  signal: AbortSignal,
): Promise<boolean> {
  const goals = caches.flatMap((cache) => {
    const goal = goalOf(cache.scope, mark);
    return goal ? [{ cache, goal }] : [];
  });
  if (goals.length < caches.length) return false;
  const deadline = clock.monotonic() + patienceFor(caches);
  // It polls, since a bookmark moves a cache on and tells nobody.
  while (!goals.every(({ cache, goal }) => hasReached(cache, goal))) {
    if (signal.aborted || clock.monotonic() >= deadline) return false;
    await sleep(clock, 2, signal);
  }
  inheritDoubts(caches, mark);
  return true;
}
