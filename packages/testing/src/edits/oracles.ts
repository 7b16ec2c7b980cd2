import type { TestCluster } from "../cluster/test-cluster.ts";
import { type Difference, type EndState, Reference } from "../explorer/end-state.ts";
import type { ExploreEditsOptions } from "./options.ts";
import { canonical, type Edit } from "./plan-edits.ts";
import { play, type Played, type Stage } from "./play.ts";
import type { EditFailure } from "./report.ts";

export type Finding = Pick<EditFailure, "cause" | "message" | "differences" | "timeline">;

export type Verdict =
  | { type: "failed"; finding: Finding }
  | { type: "passed"; hasEffect: boolean; isDeclined: boolean }
  | { type: "refused"; refusal: string | undefined };

function differing(expected: EndState, actual: EndState): Difference[] {
  return new Reference(expected, expected).compare(actual);
}

/** The server chooses a container's pull policy by its first image, and keeps it when the image changes. */
function withoutPullPolicies(differences: Difference[], start: Stage, edited: Stage): Difference[] {
  return differences.filter(({ object, path }) => {
    const image = path.replace(/\.imagePullPolicy$/, ".image");
    return image === path || start.state.get(object)?.get(image) === edited.state.get(object)?.get(image);
  });
}

function finding(
  cause: Finding["cause"],
  message: string,
  at: Stage,
  differences: Difference[] = [],
): Finding {
  return { cause, message, differences, timeline: at.timeline };
}

/** Judges edits by what comes of creating each spec afresh, which it does once for all the edits that need it. */
export class Oracles {
  readonly #cluster: TestCluster;
  readonly #options: ExploreEditsOptions;
  readonly #created = new Map<string, Promise<Played>>();
  /** Fields that are known to be left to chance, whatever the spec. */
  readonly #chance = new Set<string>();

  constructor(cluster: TestCluster, options: ExploreEditsOptions) {
    this.#cluster = cluster;
    this.#options = options;
  }

  get masked(): string[] {
    return [...this.#chance].sort();
  }

  /** The second creation of a spec only shows what is left to chance. */
  create(spec: unknown, which: "first" | "second" = "first"): Promise<Played> {
    const key = `${which} ${canonical(spec)}`;
    const played =
      this.#created.get(key) ??
      play(this.#cluster, this.#options, [spec], { watchesDeletion: which === "first" });
    this.#created.set(key, played);
    return played;
  }

  /** Soundness and cleanup, which need no edit. */
  async judgeSpec(spec: unknown): Promise<Finding | undefined> {
    const { empty, stages, deleted } = await this.create(spec);
    for (const stage of [...stages, deleted])
      if (stage?.unsound) return finding("soundness", stage.unsound, stage);
    if (!deleted) return undefined;
    const left = await this.#unexcused(differing(empty, deleted.state), [spec]);
    return left.length > 0
      ? finding("cleanup", "Deleting it leaves something behind", deleted, left)
      : undefined;
  }

  async judge({ before, after }: Edit): Promise<Verdict> {
    const created = await this.create(after);
    const [fresh] = created.stages;
    if (!fresh) return { type: "refused", refusal: created.refusal };
    const alone = await this.judgeSpec(after);
    if (alone) return { type: "failed", finding: alone };
    const { stages, refusal } = await play(this.#cluster, this.#options, [before, after, before]);
    const [start, edited, undone] = stages;
    if (start?.unsound) return { type: "failed", finding: finding("soundness", start.unsound, start) };
    if (!start || !edited) return { type: "refused", refusal };
    const found =
      (await this.#judgeEdited(before, after, { start, edited, fresh })) ??
      (undone && (await this.#judgeUndone(before, after, { start, edited, undone })));
    if (found) return { type: "failed", finding: found };
    const own = `${this.#options.kind.kind} `;
    const hasEffect = differing(start.state, edited.state).some(
      ({ object, path }) => !object.startsWith(own) || !path.startsWith(".spec"),
    );
    return { type: "passed", hasEffect, isDeclined: edited.declined !== undefined };
  }

  async #judgeEdited(
    before: unknown,
    after: unknown,
    { start, edited, fresh }: Record<"start" | "edited" | "fresh", Stage>,
  ): Promise<Finding | undefined> {
    if (edited.unsound) return finding("soundness", edited.unsound, edited);
    // An operator may well keep the last good state while a spec cannot be carried out.
    if (edited.declined || (fresh.trouble && fresh.trouble !== start.trouble)) return undefined;
    const differences = withoutPullPolicies(await this.#compare(edited, after, before), start, edited);
    const message = "Editing to this spec ends otherwise than creating it";
    return differences.length > 0 ? finding("path independence", message, edited, differences) : undefined;
  }

  async #judgeUndone(
    before: unknown,
    after: unknown,
    { start, edited, undone }: Record<"start" | "edited" | "undone", Stage>,
  ): Promise<Finding | undefined> {
    if (undone.unsound) return finding("soundness", undone.unsound, undone);
    const hasFailed = edited.trouble !== undefined && edited.trouble !== start.trouble;
    // Some edits go one way only, and going back to a spec that did not work proves nothing.
    if (undone.declined === "immutable" || (undone.declined && !hasFailed)) return undefined;
    if (start.trouble && start.trouble !== (await this.#usualTrouble())) return undefined;
    const differences = withoutPullPolicies(await this.#compare(undone, before, after), start, edited);
    if (differences.length === 0) return undefined;
    return hasFailed
      ? finding("recovery", `After ${edited.trouble}, undoing the edit does not recover`, undone, differences)
      : finding("path independence", "Undoing the edit does not restore the state", undone, differences);
  }

  /** With no kubelet, even the sample may wait for ever. */
  async #usualTrouble(): Promise<string | undefined> {
    const { spec = {} } = this.#options.from as { spec?: unknown };
    return (await this.create(spec)).stages[0]?.trouble;
  }

  /** How a stage differs from `spec` created afresh. Only a new sort of difference costs a second creation. */
  async #compare(stage: Stage, spec: unknown, earlier: unknown): Promise<Difference[]> {
    const [first] = (await this.create(spec)).stages;
    if (!first) return [];
    const isChance = ({ object, path, expected, actual }: Difference): boolean =>
      expected !== undefined && actual !== undefined && this.#chance.has(`${object} ${path}`);
    const suspects = differing(first.state, stage.state).filter((each) => !isChance(each));
    if (suspects.every((each) => this.#options.ignore?.(each))) return [];
    const [second = first] = (await this.create(spec, "second")).stages;
    const reference = new Reference(first.state, second.state);
    for (const field of reference.masked) this.#chance.add(field);
    const differences = reference.compare(stage.state).filter((each) => !isChance(each));
    return this.#unexcused(differences, [spec, earlier]);
  }

  /** Leaves out what the author ignores, what these specs `ensure`, and copies of such values. */
  async #unexcused(all: Difference[], specs: readonly unknown[]): Promise<Difference[]> {
    let left = all.filter((each) => !this.#options.ignore?.(each));
    for (const spec of specs) {
      if (left.length === 0) break;
      const [created] = (await this.create(spec)).stages;
      const once = left.filter(
        ({ object, path, actual }) => created?.ensured.has(object) && (path || actual),
      );
      const isCopy = ({ path, expected, actual }: Difference): boolean =>
        Boolean(path) && once.some((each) => each.expected === expected && each.actual === actual);
      left = left.filter((each) => !once.includes(each) && !isCopy(each));
    }
    return left;
  }
}
