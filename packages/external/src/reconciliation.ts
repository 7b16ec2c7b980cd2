import { randomBytes } from "node:crypto";
import {
  isTerminating,
  messageOf,
  requeueAfter,
  type Result,
  type Stored,
  TerminalError,
  waiting,
} from "@keelson/core";
import type { Host } from "@keelson/runtime";
import {
  type Answers,
  decide,
  type Obstacle,
  type Policy,
  type Question,
  type Sharing,
  type Sighting,
  type Situation,
} from "./decide.ts";
import { type Memory, type Notes, sinceAttempt } from "./memory.ts";
import { explain, needsPerson } from "./obstacles.ts";
import type { AnyExternalOptions, Context } from "./options.ts";
import {
  annotationsFor,
  conditionFor,
  EXTERNAL_POLICY_ANNOTATION,
  type ExternalRecord,
  nextRevision,
  NOT_CREATED_ANNOTATION,
  ownerOf,
  readRecord,
  tagOf,
} from "./record.ts";
import { findClaims } from "./sharing.ts";
import { VendorCalls } from "./vendor-calls.ts";

const REPEAT_DELETE_AFTER = 5 * 60_000;
/** How long a deletion waits for an import of its resource to be judged. Nobody may be going to. */
const PATIENCE = 60_000;

/** What all reconciles of one controller have in common. Durations are in milliseconds. */
export interface Setting {
  readonly options: AnyExternalOptions;
  readonly host: Host;
  readonly memory: Memory;
  readonly poll: number;
  readonly searchLag: number;
}

function policyOf({ metadata }: Stored): Policy | undefined {
  const policy = metadata.annotations?.[EXTERNAL_POLICY_ANNOTATION];
  if (policy === undefined || policy === "manage" || policy === "orphan" || policy === "observe")
    return policy;
  throw new TerminalError(`Set ${EXTERNAL_POLICY_ANNOTATION} to manage, orphan or observe`, {
    reason: "InvalidPolicy",
  });
}

/** Looks again soon at first, and then ever more rarely. */
function pauseAfter(elapsed: number): number {
  return Math.min(30_000, Math.max(500, elapsed / 2));
}

/** One reconcile or cleanup: it answers the questions of `decide`, and does what it says. */
export class ExternalReconciliation {
  readonly #setting: Setting;
  readonly #object: Stored;
  readonly #ctx: Context;
  readonly #notes: Notes;
  readonly #calls: VendorCalls;
  readonly #startedAt: number;
  /** Revision 0 until something is stored. */
  #record: ExternalRecord;
  #situation: Situation;
  #answers: Answers = { byId: new Map() };

  constructor(setting: Setting, object: Stored, ctx: Context) {
    const { options, host, memory, searchLag } = setting;
    const owner = ownerOf(options.for, object);
    const now = host.clock.monotonic();
    const notes = memory.of(object.metadata.uid);
    const isDeleting = isTerminating(object);
    const { given, ...read } = readRecord(owner, object, notes.record);
    // A restore may bring back the status of an object that was being deleted.
    const record = read.record && (isDeleting ? read.record : { ...read.record, deleted: undefined });
    this.#setting = setting;
    this.#object = object;
    this.#ctx = ctx;
    this.#notes = notes;
    this.#startedAt = now;
    this.#record = record ?? { owner, nonce: randomBytes(16).toString("hex"), revision: 0 };
    this.#calls = new VendorCalls(setting, object, ctx, tagOf(this.#record));
    if (isDeleting) notes.deletingSince ??= now;
    if (record?.deleted) notes.deletedAt ??= now;
    this.#situation = {
      record,
      given,
      isDeleting,
      policy: policyOf(object),
      imports: typeof options.import === "function" ? "ask" : options.import ? "unowned" : "never",
      canSearch: options.canSearch ?? true,
      hasLagPassed: sinceAttempt(notes, record, now) >= searchLag,
      isDisowned: object.metadata.annotations?.[NOT_CREATED_ANNOTATION] === (record?.attemptedAt ?? null),
      isDeleteOverdue: now - (notes.deletedAt ?? now) >= REPEAT_DELETE_AFTER,
    };
  }

  async run(): Promise<Result | undefined> {
    for (;;) {
      const step = decide(this.#situation, this.#answers);
      if (step.type === "blocked") return this.#wait(step.by);
      if (step.type === "release") {
        const message = "The outside resource is left to another object that names it";
        if (step.isShared) this.#ctx.event({ reason: "ExternalShared", message });
        return undefined;
      }
      // Only now, so that an object with nothing to clean up needs no credentials to go.
      const notConnected = await this.#calls.connect(this.#setting.host.services);
      if (notConnected) return notConnected;
      if (step.type === "create") return this.#use(await this.#create(), true);
      if (step.type === "use") {
        await this.#store(this.#recordWith(step.resource), undefined);
        return this.#use(step.resource, step.mayUpdate);
      }
      const result = await (step.type === "delete" ? this.#delete(step.resource) : this.#answer(step));
      if (result) return result;
    }
  }

  async #answer(question: Question): Promise<undefined> {
    const answers = this.#answers;
    if (question.type === "get") answers.byId.set(question.id, await this.#calls.find(question.id));
    else if (question.type === "search") answers.byTag = await this.#calls.find(undefined);
    else if (question.type === "ask to import")
      answers.mayImport = await this.#calls.mayImport(question.resource);
    else answers.sharing = await this.#findSharing(question.resource);
    return undefined;
  }

  async #findSharing(resource: Sighting): Promise<Sharing> {
    const { options, host } = this.#setting;
    const claims = await findClaims(
      { client: this.#ctx.client, kind: options.for, namespaces: host.assignment.namespaces },
      { id: resource.id, tag: this.#calls.tagOn(resource) },
    );
    if (this.#startedAt - (this.#notes.deletingSince ?? 0) >= PATIENCE) claims.delete("undecided");
    return (["keeper", "observer", "undecided"] as const).find((claim) => claims.has(claim)) ?? "nobody";
  }

  async #create(): Promise<Sighting> {
    const { clock } = this.#setting.host;
    const attempt = nextRevision(this.#record, { attemptedAt: new Date(clock.now()).toISOString() });
    const ended = (error?: string): void => {
      this.#notes.attempt = { revision: attempt.revision, at: clock.monotonic(), error };
    };
    try {
      // The patch is guarded, so an outdated object gets no further.
      await this.#store(attempt, undefined);
      await this.#ctx.saveStatus();
    } catch (error) {
      // Either write may have landed, but the vendor has heard nothing.
      this.#notes.record = { ...attempt, refused: true };
      throw error;
    }
    const resource = await this.#calls
      .create(() => this.#note({ ...attempt, refused: true }))
      .catch((error: unknown) => {
        ended(messageOf(error).slice(0, 500));
        throw error;
      });
    ended();
    this.#note({ ...attempt, id: resource.id });
    this.#ctx.event({ reason: "ExternalCreated", message: `Created the outside resource ${resource.id}` });
    await this.#store(this.#record, undefined);
    return resource;
  }

  async #use(resource: Sighting, mayUpdate: boolean): Promise<Result> {
    const { poll } = this.#setting;
    const updating = mayUpdate ? await this.#calls.update(resource) : undefined;
    const result = updating ?? (await this.#calls.reconcile(resource));
    // Objects that started together drift apart.
    const delay =
      result?.delay !== undefined && result.delay < poll ? result.delay : { min: 0.9 * poll, max: poll };
    return result?.type === "waiting"
      ? waiting(result.reason, result.message, { recheckAfter: delay })
      : requeueAfter(delay);
  }

  async #delete(resource: Sighting): Promise<Result | undefined> {
    const postponed = await this.#calls.delete(resource);
    if (postponed) return postponed;
    this.#notes.deletedAt = this.#setting.host.clock.monotonic();
    this.#note({ ...this.#recordWith(resource), deleted: resource.id });
    this.#situation = { ...this.#situation, record: this.#record, isDeleteOverdue: false };
    this.#answers = { byId: new Map() };
    return undefined;
  }

  async #wait(obstacle: Obstacle): Promise<Result> {
    const { record, given, isDeleting } = this.#situation;
    // Brings back a copy that was lost. An import is stored only once it is allowed.
    if (record?.attemptedAt && !isDeleting) await this.#store(record, given);
    const message = explain(obstacle, this.#situation, this.#notes.attempt?.error);
    if (needsPerson(obstacle)) throw new TerminalError(message, { reason: obstacle });
    return waiting(obstacle, message, { recheckAfter: this.#pauseFor(obstacle) });
  }

  #pauseFor(obstacle: Obstacle): number {
    const { host, poll, searchLag } = this.#setting;
    const now = host.clock.monotonic();
    if (obstacle === "CreateUnconfirmed") {
      const elapsed = sinceAttempt(this.#notes, this.#record, now);
      return Math.max(1, Math.min(pauseAfter(elapsed), searchLag - elapsed));
    }
    const { deletingSince } = this.#notes;
    return deletingSince === undefined ? poll : pauseAfter(now - deletingSince);
  }

  #recordWith({ id, tag }: Sighting): ExternalRecord {
    const record = this.#record;
    if (tag === "ours" && record.attemptedAt) return { ...record, id, refused: undefined };
    return record.imported === id ? record : nextRevision(record, { imported: id });
  }

  /** Keeps it in memory and in the status draft, which is stored even if the reconcile fails. */
  #note(record: ExternalRecord): void {
    this.#record = this.#notes.record = record;
    this.#ctx.setCondition(conditionFor(record));
  }

  async #store(record: ExternalRecord, given: string | undefined): Promise<void> {
    const metadata = { annotations: annotationsFor(record, given) };
    await this.#ctx.patch(this.#setting.options.for, this.#object.metadata, { metadata });
    this.#note(record);
  }
}
