import {
  ApiError,
  type Client,
  type ClientWrite,
  cloneJson,
  ConnectionError,
  formatSelector,
  isRecord,
  type Kind,
  type KubeObject,
  type ListOptions,
  matchesSelector,
  type ObjectList,
  type ObjectRef,
  type ObjectWrite,
  parseSelector,
  type Scope,
  type ServerEvent,
  type Stored,
  type UntypedObject,
  VirtualClock,
  type WatchOptions,
} from "@keelson/core";
import { InterceptedClient } from "@keelson/core/internal";

export type Item = Stored<UntypedObject>;

export interface Revision {
  version: number;
  kind: Kind;
  name: string;
  before: Item | undefined;
  after: Item | undefined;
}

export const NAMESPACE = "ns";

function refusal(code: number): ApiError {
  return new ApiError({ code, reason: "", verb: "patch", resource: "model" });
}

function inScope(object: Item | undefined, { labelSelector = "" }: Scope): object is Item {
  return !!object && matchesSelector(parseSelector(formatSelector(labelSelector)), object.metadata.labels);
}

function fieldSetOf(value: unknown): Record<string, unknown> {
  const fields = isRecord(value) ? Object.entries(value) : [];
  return Object.fromEntries(fields.map(([name, field]) => [`f:${name}`, fieldSetOf(field)]));
}

/**
 * Versions and their order, and nothing else of an API server: what that does is tested on a real one. Each request,
 * answer and watch event waits for its turn, which a seed decides.
 */
export class VersionModel {
  readonly clock: VirtualClock = new VirtualClock();
  readonly history: Revision[] = [];
  /** What happened, for the report of a failure. */
  readonly trace: string[] = [];
  readonly violations: string[] = [];
  readonly client: Client;
  /** Hears each write of the client as it lands. */
  onLanded: (write: ObjectWrite, revision: Revision) => void = () => {};
  #state: number;
  #waiting: { weight: number; go: () => void }[] = [];
  readonly #idleWatches = new Set<() => void>();
  #isCalm = true;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
    const reads = {
      get: (kind: Kind, { name }: ObjectRef) => this.#request(`get ${name}`, () => this.now(kind, name)),
      list: this.#list.bind(this),
      listPages: this.#listPages.bind(this),
      watch: this.#watch.bind(this),
    };
    this.client = new InterceptedClient(reads as unknown as Client, { write: this.#write.bind(this) });
  }

  /** Starts above 1, which a create-only apply relies on. */
  get version(): number {
    return this.history.length + 10;
  }

  /** Mulberry32. */
  random(): number {
    let bits = (this.#state = (this.#state + 0x6d2b79f5) | 0);
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random() * choices.length)] as T;
  }

  check(holds: boolean, violation: string): void {
    if (holds) return;
    this.violations.push(violation);
    this.trace.push(`VIOLATED ${violation}`);
  }

  now(kind: Kind, name: string): Item | undefined {
    return this.history.findLast((each) => each.kind === kind && each.name === name)?.after;
  }

  /** Every state that a name has had from `version` on. */
  statesSince(version: number, kind: Kind, name: string): (Item | undefined)[] {
    const later = this.history.filter((r) => r.kind === kind && r.name === name && r.version > version);
    return [...later.map(({ before }) => before), this.now(kind, name)];
  }

  /** Stores the next state of a name, or deletes it. */
  put(kind: Kind, name: string, fields: UntypedObject | undefined, by: string = "other"): Revision {
    const before = this.now(kind, name);
    const version = this.version + 1;
    const uid = before?.metadata.uid ?? `uid-${version}`;
    const metadata = { ...fields?.metadata, name, namespace: NAMESPACE, uid, resourceVersion: `${version}` };
    const after = fields && cloneJson({ ...fields, apiVersion: kind.apiVersion, kind: kind.kind, metadata });
    const revision = { version, kind, name, before, after };
    if (!before && !after) return { ...revision, version: this.version };
    this.history.push(revision);
    const shown = JSON.stringify({ ...fields, metadata: undefined, labels: fields?.metadata?.labels });
    this.trace.push(`${version}: ${by} ${after ? `writes ${shown} to` : "deletes"} ${name} ${uid}`);
    for (const wake of this.#idleWatches) wake();
    return revision;
  }

  /** Resolves when the seed says. A smaller weight tends to wait longer. */
  turn(weight: number = this.pick([0.1, 1, 1])): Promise<void> {
    return new Promise((go) => this.#waiting.push({ weight, go }));
  }

  /** Takes steps in which answers are lost, watches expire and `interfere` acts as everyone else. */
  async storm(steps: number, interfere: () => void): Promise<void> {
    const rate = this.pick([0.05, 0.15, 0.3]);
    this.#isCalm = false;
    for (let step = 0; step < steps; step++) {
      if (this.random() < rate) interfere();
      else this.#step();
      await this.clock.advance(this.random() < 0.2 ? 1000 : 0);
    }
    this.#isCalm = true;
  }

  /** Runs with no faults until nothing has been waiting for this long. */
  async settle(milliseconds: number): Promise<void> {
    for (let steps = 0, quiet = 0; quiet < 4; steps++) {
      if (steps === 5000) return this.check(false, "it never comes to rest");
      quiet = this.#step() ? 0 : quiet + 1;
      await this.clock.advance(quiet > 1 ? milliseconds / 3 : 0);
    }
  }

  /** Lets everything that waits go on, until `stopping` is done. */
  async finish(stopping: Promise<unknown>): Promise<void> {
    let isDone = false;
    const done = stopping.finally(() => (isDone = true));
    for (;;) {
      for (const { go } of this.#waiting.splice(0)) go();
      await this.clock.advance(0);
      if (isDone) return void (await done);
    }
  }

  #step(): boolean {
    let left = this.random() * this.#waiting.reduce((sum, { weight }) => sum + weight, 0);
    const index = this.#waiting.findIndex(({ weight }) => (left -= weight) <= 0);
    if (index >= 0) this.#waiting.splice(index, 1)[0]?.go();
    return index >= 0;
  }

  #fails(chance: number): boolean {
    return !this.#isCalm && this.random() < chance;
  }

  async #request<T>(what: string, serve: () => T): Promise<T> {
    await this.turn();
    this.trace.push(`  served ${what} at ${this.version}`);
    try {
      return cloneJson(serve());
    } finally {
      await this.turn();
      this.trace.push(`  answered ${what}`);
    }
  }

  #list(kind: Kind, scope: ListOptions = {}): Promise<ObjectList<Item>> {
    return this.#request(`list ${kind.plural}`, () => {
      // Each answer from a cache may be another server's, with a lag of its own.
      const version = this.version - (scope.resourceVersion === "0" ? this.pick([0, 1, 2, 4, 8]) : 0);
      return {
        resourceVersion: `${version}`,
        items: [...new Set(this.history.map(({ name }) => name))]
          .map((name) => this.statesSince(version, kind, name)[0])
          .filter((object) => inScope(object, scope)),
      };
    });
  }

  async *#listPages(kind: Kind, scope: ListOptions): AsyncIterable<ObjectList<Item>> {
    yield await this.#list(kind, scope);
  }

  async *#watch(kind: Kind, options: WatchOptions): AsyncIterable<ServerEvent<KubeObject>> {
    const { signal } = options;
    const label = `${options.metadataOnly ? "metadata " : ""}watch of ${kind.plural}`;
    const weight = this.pick([0.03, 0.3, 2]);
    let reached = Number(options.resourceVersion);
    const isNews = (each: Revision): boolean =>
      each.kind === kind &&
      each.version > reached &&
      [each.before, each.after].some((o) => inScope(o, options));
    let wakeUp: (() => void) | undefined;
    const wake = (): void => wakeUp?.();
    this.#idleWatches.add(wake);
    signal?.addEventListener("abort", wake);
    try {
      while (signal?.aborted !== true) {
        const next = this.history.find(isNews);
        await (next ? this.turn(weight) : new Promise<void>((resolve) => (wakeUp = resolve)));
        if (!next || signal?.aborted) continue;
        const hasExpired = this.#fails(0.1);
        this.trace.push(`  ${label} ${hasExpired ? "expires" : `delivers ${next.version}`}`);
        if (hasExpired) throw refusal(410);
        const { before, after, version } = next;
        reached = version;
        if (inScope(after, options))
          yield { type: inScope(before, options) ? "MODIFIED" : "ADDED", object: cloneJson(after) };
        else {
          const metadata = { ...before?.metadata, resourceVersion: `${version}` };
          yield { type: "DELETED", object: cloneJson({ ...before, metadata }) };
        }
      }
    } finally {
      this.#idleWatches.delete(wake);
    }
  }

  async #write(write: ClientWrite): Promise<unknown> {
    // Events take no part in any race.
    if (write.verb === "request" || write.kind.plural === "events") return { metadata: {} };
    const what = `${write.verb} ${write.ref.name}`;
    const isLost = this.#fails(0.25);
    const isDropped = isLost && this.#fails(0.25);
    const answer = await this.#request(`${what}${isLost ? " (lost)" : ""}`, () =>
      isDropped ? undefined : this.#land(write),
    );
    if (isLost) throw new ConnectionError(`No answer to ${what}`);
    return answer;
  }

  #land(write: ObjectWrite): Item | undefined {
    const { kind, ref } = write;
    const { name = "" } = ref;
    const current = this.now(kind, name);
    if (write.verb !== "apply" && write.verb !== "delete") throw new TypeError(`No model of ${write.verb}`);
    const { uid, resourceVersion } =
      write.verb === "apply" ? write.body.metadata : (write.options.preconditions ?? {});
    if (!current && write.verb === "delete") return undefined;
    if (uid && uid !== current?.metadata.uid) throw refusal(409);
    if (current && resourceVersion && resourceVersion !== current.metadata.resourceVersion)
      throw refusal(409);
    let fields: UntypedObject | undefined;
    if (write.verb === "apply") {
      const { labels, annotations, ownerReferences } = write.body.metadata;
      const owned = cloneJson({ ...write.body, metadata: { labels, annotations, ownerReferences } });
      const entry = { manager: write.options.fieldManager, operation: "Apply", fieldsV1: fieldSetOf(owned) };
      fields = { ...owned, metadata: { ...owned.metadata, managedFields: [entry] } };
    }
    const revision = this.put(kind, name, fields, "we");
    this.onLanded(write, revision);
    return revision.after;
  }
}

/** Plays seeds from 1 on, and throws with the trace of the first that fails. `MODEL_SEEDS` asks for more. */
export async function forSeeds(count: number, play: (model: VersionModel) => Promise<void>): Promise<number> {
  const { random } = Math;
  const last = Number(process.env.MODEL_SEEDS ?? count);
  let revisions = 0;
  try {
    for (let seed = 1; seed <= last; seed++) {
      const model = new VersionModel(seed);
      // Backoffs have jitter.
      Math.random = () => model.random();
      await play(model);
      revisions += model.history.length;
      if (model.violations.length > 0)
        throw new Error(`Seed ${seed} violates ${model.violations[0]}\n${model.trace.join("\n")}`);
    }
  } finally {
    Math.random = random;
  }
  return revisions;
}
