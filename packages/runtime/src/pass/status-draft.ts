import {
  type Clock,
  cloneJson,
  type Condition,
  type ConditionInput,
  conditionsOf,
  jsonEqual,
  statusOf,
  type Stored,
  withCondition,
} from "@keelson/core";
import { toReason, truncate } from "./failure.ts";
import type { Redactor } from "./redactor.ts";

const LONGEST_MESSAGE = 8192;

/** How a pass ended, as its status should tell it. */
export type PassOutcome = { readonly finalizing: boolean } & (
  | { readonly type: "done" }
  | { readonly type: "waiting"; readonly reason: string; readonly message: string }
  | { readonly type: "failed"; readonly reason: string; readonly message: string; readonly error: unknown }
);

type Status = Record<string, unknown>;

function readyFor(outcome: PassOutcome, authors: Condition | undefined): ConditionInput {
  // The author's Ready wins, except that a failed pass is never ready.
  if (authors && !(outcome.type === "failed" && authors.status === "True")) return authors;
  if (outcome.type !== "done") {
    return { type: "Ready", status: false, reason: outcome.reason, message: outcome.message };
  }
  return {
    type: "Ready",
    status: !outcome.finalizing,
    reason: outcome.finalizing ? "Deleting" : "Reconciled",
  };
}

/** The status that a pass edits, and its conversion to the status that is stored. */
export class StatusDraft {
  readonly fields: Status;
  readonly #base: Stored;
  readonly #keepsReady: boolean;
  readonly #clock: Clock;
  #removed: Set<string> | undefined;

  constructor(object: Stored, keepsReady: boolean, clock: Clock) {
    this.#base = object;
    this.#keepsReady = keepsReady;
    this.#clock = clock;
    this.fields = cloneJson(statusOf(object) ?? {});
    // The draft starts without Ready, so one that appears in it is the author's.
    if (keepsReady && this.fields.conditions) this.#drop("Ready");
  }

  setCondition(condition: ConditionInput): void {
    const stamped = { observedGeneration: this.#base.metadata.generation, ...condition };
    this.fields.conditions = withCondition(this.#conditions, stamped, this.#clock.now());
    this.#removed?.delete(condition.type);
  }

  removeCondition(type: string): void {
    this.#drop(type);
    (this.#removed ??= new Set()).add(type);
  }

  /** Undoes every edit to a field other than the conditions. */
  revertFields(): void {
    for (const key of Object.keys(this.fields)) delete this.fields[key];
    Object.assign(this.fields, cloneJson(statusOf(this.#base)));
    this.#drop("Ready");
  }

  /** The status to store. Without an outcome, `Ready` and `observedGeneration` stay as they are. */
  build(redactor: Redactor, outcome?: PassOutcome): Status {
    const base = statusOf(this.#base) ?? {};
    const { conditions: _, ...status } = this.fields;
    if (!redactor.isEmpty) {
      for (const [key, value] of Object.entries(status)) {
        if (!jsonEqual(value, base[key])) status[key] = redactor.scrubValue(value);
      }
    }
    const { generation } = this.#base.metadata;
    const before = conditionsOf(this.#base);
    const judgesReady = this.#keepsReady && outcome !== undefined;
    const changed: ConditionInput[] = this.#conditions.filter((condition) =>
      condition.type === "Ready" && this.#keepsReady
        ? false
        : !before.some((old) => jsonEqual(old, condition)),
    );
    if (judgesReady) {
      changed.push(
        readyFor(
          outcome,
          this.#conditions.find(({ type }) => type === "Ready"),
        ),
      );
      if (generation !== undefined) status.observedGeneration = generation;
    }
    let conditions = before.filter(({ type }) => !this.#removed?.has(type));
    for (const condition of changed) {
      const safe = {
        ...condition,
        observedGeneration: condition.observedGeneration ?? generation,
        reason: toReason(redactor.scrub(condition.reason)),
        message: truncate(redactor.scrub(condition.message ?? ""), LONGEST_MESSAGE),
      };
      conditions = withCondition(conditions, safe, this.#clock.now());
    }
    if (conditions.length > 0 || base.conditions !== undefined) status.conditions = conditions;
    return status;
  }

  get #conditions(): readonly Condition[] {
    return Array.isArray(this.fields.conditions) ? (this.fields.conditions as Condition[]) : [];
  }

  #drop(type: string): void {
    this.fields.conditions = this.#conditions.filter((condition) => condition.type !== type);
  }
}
