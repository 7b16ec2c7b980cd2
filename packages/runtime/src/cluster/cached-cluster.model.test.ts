import {
  ConfigMap,
  isApiError,
  isConnectionError,
  matchesSelector,
  silentLogger,
  type Stored,
} from "@keelson/core";
import { expect, test } from "vitest";
import { CachedCluster } from "./cached-cluster.ts";
import type { Cluster } from "./cluster.ts";
import type { Change } from "./dependency.ts";
import { clientFor } from "./origin-client.ts";
import { Reader, type Route } from "./reader.ts";
import { forSeeds, NAMESPACE as namespace, type VersionModel } from "./version-model.test-support.ts";

const NAMES = ["a", "b"];
const SELECTOR = "picked=yes";
/** Enough of one shape for a wide list to serve them. */
const ALIKE = ["yes", "no", "yes,no", "yes,p", "yes,q", "yes,r", "no,p", "no,q"].map(
  (each) => `picked in (${each})`,
);

/** What one read showed of one name. */
interface Belief {
  name: string;
  selects: string;
  object: Stored | undefined;
}

interface World {
  model: VersionModel;
  cluster: Cluster;
  reads: readonly ("get" | "list")[];
  selectors: readonly string[];
  /** By name: the version of our latest write that has ended, with an answer or without. */
  written: Map<string, number>;
  /** By the body or options of a request: the version at which it landed. */
  landed: Map<unknown, number>;
}

function versionOf(object: Stored | undefined, selects = ""): string {
  const isShown = object && matchesSelector(selects, object.metadata.labels);
  return isShown ? object.metadata.resourceVersion : "nothing";
}

function someLabels(model: VersionModel): Record<string, string> {
  return { picked: model.pick(["yes", "yes", "yes", "no"]) };
}

/** Reads and writes at random, as the reconciles of one key might. */
class RandomReader extends Reader {
  readonly #world: World;
  readonly #name: string;
  #beliefs: Belief[] = [];
  #hasNews = false;
  readonly #news: { version: string; at: number }[] = [];
  /** By version: when it was written. */
  readonly #guarded = new Map<string, number>();
  readonly #heardDeleted = new Set<string>();

  constructor(world: World, name: string) {
    super(world.model.clock);
    this.#world = world;
    this.#name = name;
  }

  async reconcile(): Promise<void> {
    const { model } = this.#world;
    await model.turn();
    model.trace.push(`${this.#name} begins`);
    this.begin();
    this.#beliefs = [];
    this.#hasNews = false;
    for (let left = model.pick([1, 2, 3, 5]); left > 0; left--) {
      const name = model.pick(["a", ...NAMES]);
      const action = model.pick([...this.#world.reads, "apply", "apply", "delete"] as const);
      await (action === "get" || action === "list" ? this.#read(action, name) : this.#write(action, name));
      await model.turn();
    }
    this.end();
  }

  checkAtRest(): void {
    const { model } = this.#world;
    for (const { name, selects, object } of this.#hasNews ? [] : this.#beliefs) {
      const [known, actual] = [object, model.now(ConfigMap, name)].map((each) => versionOf(each, selects));
      model.check(
        known === actual,
        `G6: ${this.#name} read ${known} of ${name}, and never heard of ${actual}`,
      );
    }
    for (const { version, at } of this.#news) {
      const isOwn = at - (this.#guarded.get(version) ?? -Infinity) < 20_000;
      model.check(!isOwn, `G4: ${this.#name} took its own write ${version} for news`);
    }
  }

  protected onNews(_route: Route, change: Change | undefined): void {
    const { model } = this.#world;
    this.#hasNews = true;
    model.trace.push(`${this.#name} hears ${change?.type} ${versionOf(change?.object)}`);
    if (change?.type === "deleted") this.#heardDeleted.add(change.object.metadata.name);
    // After a delete, as after half a minute, it is free to take its own write for news.
    if (change && !this.#heardDeleted.has(change.object.metadata.name))
      this.#news.push({ version: versionOf(change.object), at: model.clock.monotonic() });
  }

  async #read(action: "get" | "list", name: string): Promise<void> {
    const { model, cluster, written } = this.#world;
    const floors = new Map(written);
    const live = model.random() < 0.2;
    const selects = action === "list" ? model.pick(this.#world.selectors) : "";
    const start = model.version;
    model.trace.push(`${this.#name} asks: ${action} ${name} ${JSON.stringify({ live, selects })}`);
    const found =
      action === "get"
        ? [await cluster.get(ConfigMap, { name, namespace }, this, { live })]
        : await cluster.list(ConfigMap, this, { live, labelSelector: selects });
    for (const each of action === "get" ? [name] : NAMES) {
      const object = found.find((candidate) => candidate?.metadata.name === each);
      const floor = live ? start : (floors.get(each) ?? 0);
      const allowed = model.statesSince(floor, ConfigMap, each).map((state) => versionOf(state, selects));
      const read = `${this.#name} read ${versionOf(object)} of ${each}`;
      model.trace.push(read);
      model.check(allowed.includes(versionOf(object)), `G3: ${read}, which is older than ${floor}`);
      this.#beliefs.push({ name: each, selects, object });
    }
  }

  async #write(action: "apply" | "delete", name: string): Promise<void> {
    const { model, cluster, written, landed } = this.#world;
    const client = clientFor(cluster, { controller: "model", key: this.#name, fieldManager: "model/test" });
    const first = this.#beliefs.find((belief) => belief.name === name)?.object;
    const { uid, resourceVersion } = (model.random() < 0.8 && first?.metadata) || {};
    const body = { metadata: { name, namespace, uid, resourceVersion, labels: someLabels(model) } };
    const preconditions = { uid };
    const raise = (): void => {
      const version = landed.get(action === "apply" ? body : preconditions) ?? 0;
      written.set(name, Math.max(written.get(name) ?? 0, version));
    };
    model.trace.push(`${this.#name} asks: ${action} ${name} ${uid}`);
    try {
      if (action === "delete") {
        await client.delete(ConfigMap, body.metadata, { preconditions });
        return raise();
      }
      const object = await client.apply(ConfigMap, body, { fieldManager: "model/test" });
      raise();
      if (!uid) return;
      this.noteKnown(ConfigMap, object.metadata, versionOf(object));
      this.#guarded.set(versionOf(object), model.clock.monotonic());
      for (const belief of this.#beliefs) if (belief.name === name) belief.object = object;
    } catch (error) {
      if (isConnectionError(error)) raise();
      else if (!isApiError(error, 409)) throw error;
    }
  }
}

async function play(
  model: VersionModel,
  labelSelector: string | undefined,
  habits: Pick<World, "reads" | "selectors">,
): Promise<void> {
  const cluster = new CachedCluster({
    client: model.client,
    assignment: { namespaces: [], selector: undefined, signal: new AbortController().signal, check() {} },
    operator: "model",
    interceptors: [],
    observe() {},
    clock: model.clock,
    logger: silentLogger,
  });
  const world: World = { ...habits, model, cluster, written: new Map(), landed: new Map() };
  model.onLanded = (write, { version }) => {
    if (write.verb === "apply") world.landed.set(write.body, version);
    if (write.verb === "delete") world.landed.set(write.options.preconditions, version);
  };
  const interfere = (): void => {
    const name = model.pick(NAMES);
    const action = model.pick(["write", "write", "write", "delete", "replace"]);
    if (action !== "write") model.put(ConfigMap, name, undefined);
    if (action !== "delete") model.put(ConfigMap, name, { metadata: { labels: someLabels(model) } });
  };
  model.put(ConfigMap, "a", { metadata: { labels: someLabels(model) } });
  if (labelSelector !== undefined) cluster.cache({ kind: ConfigMap, labelSelector });
  await model.settle(0);
  const readers = ["x", "y", "z"].map((name) => new RandomReader(world, name));
  for (let round = 0; round < 3 && model.violations.length === 0; round++) {
    const running = readers.map(async (reader) => {
      for (let left = model.pick([1, 2, 3]); left > 0; left--) await reader.reconcile();
    });
    await model.storm(model.pick([15, 40, 80]), interfere);
    await model.settle(9000);
    await Promise.all(running);
    for (const reader of readers) reader.checkAtRest();
  }
  await model.finish(cluster.close());
}

test.for([
  ["is not cached", undefined],
  ["is cached whole", ""],
  ["is cached by label", SELECTOR],
] as const)("reads show our own writes and are watched, when the kind %s", async ([, selector]) => {
  const habits = { reads: ["get", "get", "get", "list"], selectors: ["", SELECTOR] } as const;
  // A write that leaves the selector ahead of the watch is rare.
  const seeds = selector === SELECTOR ? 900 : 300;
  expect(await forSeeds(seeds, (model) => play(model, selector, habits))).toBeGreaterThan(3000);
});

test("so do lists whose selectors have one shape", async () => {
  const habits = { reads: ["list", "list", "list", "list", "list", "get"], selectors: ALIKE } as const;
  expect(await forSeeds(300, (model) => play(model, undefined, habits))).toBeGreaterThan(3000);
});
