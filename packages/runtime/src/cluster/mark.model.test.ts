import { ConfigMap, isApiError, isConnectionError, silentLogger, type Stored } from "@keelson/core";
import { expect, test } from "vitest";
import { CachedCluster } from "./cached-cluster.ts";
import { cacheMarkIn } from "./mark.ts";
import { clientFor } from "./origin-client.ts";
import { forSeeds, NAMESPACE as namespace, type VersionModel } from "./version-model.test-support.ts";

const NAMES = ["a", "b"];
const { signal } = new AbortController();

function open({ client, clock }: VersionModel): CachedCluster {
  const assignment = { namespaces: [], selector: undefined, signal, check() {} };
  const quiet = { interceptors: [], observe() {}, logger: silentLogger };
  return new CachedCluster({ client, clock, assignment, operator: "model", ...quiet });
}

/** Says whether the successor kept its cache. */
async function play(model: VersionModel, labelSelector: string, isWarm: boolean): Promise<boolean> {
  const scope = { kind: ConfigMap, labelSelector };
  const labels = () => ({ picked: model.pick(["yes", "yes", "no"]) });
  const interfere = (): void =>
    void model.put(ConfigMap, model.pick(NAMES), model.pick([{ metadata: { labels: labels() } }, undefined]));
  /** By name: the latest version that the leader has seen or made. */
  const known = new Map<string, number>();
  const know = (name: string, version: number): void =>
    void known.set(name, Math.max(known.get(name) ?? 0, version));
  const see = (object: Stored | undefined): void =>
    object && know(object.metadata.name, Number(object.metadata.resourceVersion));
  model.onLanded = (_, { name, version }) => know(name, version);

  interfere();
  const [leader, successor] = [open(model), open(model)];
  leader.cache(scope).subscribe(({ object }) => see(object));
  if (isWarm) successor.cache(scope);
  await model.settle(0);

  async function act(): Promise<void> {
    const client = clientFor(leader, { controller: "model", key: "key" });
    const ref = { namespace, name: model.pick(NAMES) };
    const action = model.pick(["get", "apply", "delete"]);
    if (action === "get") return see(await leader.getLive(ConfigMap, ref));
    if (action === "apply")
      return void (await client.apply(
        ConfigMap,
        { metadata: { ...ref, labels: labels() } },
        { fieldManager: "m" },
      ));
    const uid = model.now(ConfigMap, ref.name)?.metadata.uid;
    if (uid) await client.delete(ConfigMap, ref, { preconditions: { uid } });
  }

  async function handOver(): Promise<boolean> {
    for (let left = model.pick([0, 1, 2, 3]); left > 0; left--) {
      await model.turn();
      await act().catch((error: unknown) => {
        if (!isConnectionError(error) && !isApiError(error, 409)) throw error;
      });
    }
    for (let left = model.pick([0, 1, 4]); left > 0; left--) await model.turn();
    const floors = new Map(known);
    const stored = JSON.stringify({ mark: leader.mark() });
    model.trace.push(`hands over ${stored}`);
    const { mark } = JSON.parse(stored) as { mark?: unknown };
    if (!isWarm) successor.resume(mark, (cluster) => cluster.cache(scope));
    const kept = isWarm ? (await successor.catchUp(mark, signal)).kept : [];
    const cache = successor.cache(scope);
    await cache.whenSynced(signal);
    const shown = (object: Stored | undefined): string =>
      object && (!labelSelector || object.metadata.labels?.picked === "yes")
        ? object.metadata.resourceVersion
        : "nothing";
    // It goes on looking, since a watch that is behind can bring back what has gone.
    for (let look = 0; look < 4; look++) {
      for (const [name, floor] of floors) {
        const seen = shown(cache.get({ namespace, name }));
        if (cache.isUnsure({ namespace, name })) continue;
        const allowed = model.statesSince(floor, ConfigMap, name).map((state) => shown(state));
        model.check(
          allowed.includes(seen),
          `the successor sees ${seen} of ${name}, the leader knew ${floor}`,
        );
      }
      await model.turn();
    }
    return kept.length > 0;
  }

  const handing = handOver();
  await model.storm(model.pick([10, 40]), interfere);
  await model.settle(9000);
  const kept = await handing;
  await model.finish(Promise.all([leader.close(), successor.close()]));
  return kept;
}

test.for([
  ["whole", ""],
  ["by label", "picked=yes"],
] as const)(
  "a successor sees nothing older than the leader did, of a kind cached %s",
  async ([, selector]) => {
    const kept: boolean[] = [];
    await forSeeds(400, async (model) => void kept.push(await play(model, selector, true)));
    expect(kept.filter(Boolean).length).toBeGreaterThan(50);
    expect(kept).toContain(false);
  },
);

test.for(["", "picked=yes"])(
  "nor does one that starts from the server's cache, with selector %j",
  (selector) => forSeeds(400, async (model) => void (await play(model, selector, false))),
);

test.for([
  null,
  7,
  "text",
  { id: null },
  { id: {} },
  { id: { versions: { "": 5 }, doubted: [] } },
  { id: { versions: {}, doubted: "a" } },
])("%j is no mark", (mark) => expect(cacheMarkIn(mark, "id")).toBeUndefined());
