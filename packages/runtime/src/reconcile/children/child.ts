import {
  type ChildOptions,
  type Client,
  isApiError,
  isTerminating,
  keyOf,
  type ObjectWrite,
  type Stored,
  TerminalError,
} from "@keelson/core";
import { sendWrite } from "@keelson/core/internal";
import { REPAIR_MANAGER } from "../../cluster/applied-fields.ts";
import { clientFor } from "../../cluster/origin-client.ts";
import { isConflict, mayHaveLanded } from "../../cluster/resource.ts";
import { type Reconciliation, WaitingError } from "../reconciliation.ts";
import { fold } from "./fold.ts";
import { NotOwnedError } from "./ownership.ts";
import {
  type ChildPlan,
  type LiveChild,
  isAsLastWanted,
  normalForm,
  planChild,
  type WantedChild,
} from "./plan.ts";
import { checkAlone, isInvalid, planRepair } from "./repair.ts";
import { splitDigest } from "./stored-form.ts";

const MOST_CONFLICTS = 4;
/** The first can show a second clash, where our merge differs from the server's. */
const MOST_REPAIRS = 2;

class ImmutableFieldError extends TerminalError {
  override readonly name: string = "ImmutableFieldError";

  constructor({ kind, ref }: WantedChild, fields: readonly string[], cause: unknown) {
    // "recreate" stops all of a StatefulSet's pods at once, which a new claim template does not call for.
    const remedy =
      kind.kind === "StatefulSet"
        ? '{ onImmutable: "orphan" }, which keeps its pods, or "recreate", which deletes them'
        : '{ onImmutable: "recreate" }';
    super(
      `${kind.kind} ${keyOf(ref)} cannot be changed in ${[...new Set(fields)].join(", ")}. Undo that change, or let it be made again with ${remedy}`,
      { reason: "ImmutableField", cause },
    );
  }
}

/** Brings one child to its wanted state: it looks, has a plan made, and carries that out, until nothing is left to do. */
export class Child {
  readonly #run: Reconciliation;
  readonly #id: string;
  readonly #wanted: WantedChild;
  /** The steps that are not worth taking again. */
  readonly #tried = new Set<ChildPlan["action"]>();
  #repairs = 0;

  constructor(run: Reconciliation, id: string, wanted: WantedChild) {
    this.#run = run;
    this.#id = id;
    this.#wanted = wanted;
  }

  async converge(): Promise<Stored> {
    const run = this.#run;
    const { kind, ref } = this.#wanted;
    // What the author's code derived from a read is only good for the state that it read.
    const wasRead = run.seen.has(this.#id);
    let current = wasRead ? run.seen.get(this.#id) : await this.#lookUp();
    for (let conflicts = 0; ; conflicts++) {
      try {
        const result = await this.#step(current);
        run.observe(kind, result);
        return result;
      } catch (error) {
        // A patch of a child that has gone gets 404, where an apply gets 409.
        if (!isConflict(error) && !(current && isApiError(error, 404))) throw error;
        current = await run.client.get(kind, ref);
        if (wasRead || conflicts === MOST_CONFLICTS) run.restart(`${this.#id} changed before it was written`);
      }
    }
  }

  async #lookUp(): Promise<Stored | undefined> {
    const run = this.#run;
    const { kind, ref } = this.#wanted;
    const cache = run.environment.childrenOf(kind);
    const cached = cache.get(ref);
    // A child that lost its label is absent from the cache too. A new parent saves the read and risks a 409.
    return !cache.isUnsure(ref) && (cached || run.isFirstEver) ? cached : run.client.get(kind, ref);
  }

  #describe(object: Stored): LiveChild {
    const { environment, fieldManager, state } = this.#run;
    const { applied } = environment.host.cluster;
    const normalised = state.normalised?.get(this.#id);
    return {
      object,
      ...splitDigest(applied.valuesOf(object, fieldManager)),
      isHalfRepaired: applied.isHalfRepaired(object),
      normalised,
    };
  }

  async #step(current: Stored | undefined): Promise<Stored> {
    const plan = planChild(this.#wanted, current && this.#describe(current), this.#tried);
    switch (plan.action) {
      case "nothing":
        return plan.object;
      case "refuse":
        return this.#refuse();
      case "create":
        return this.#create(plan.write);
      case "fold":
      case "repair": {
        const next = await (plan.action === "fold"
          ? this.#fold(plan.object, plan.managers)
          : this.#repair(plan.object));
        this.#tried.add(plan.action);
        return this.#step(next);
      }
      case "adopt":
      case "apply":
        // The garbage collector orphans the children of a parent that the cache may still show as live.
        if (plan.action === "adopt") await this.#run.confirmParent({ again: true });
        return this.#send(plan.write).catch((error: unknown) => this.#overcome(error, plan.object));
    }
  }

  /** Judges by a live read, and follows the object so that its removal reconciles the parent. */
  async #refuse(): Promise<never> {
    const run = this.#run;
    const object = await run.get(this.#wanted.kind, this.#wanted.ref, { live: true });
    if (!object || planChild(this.#wanted, this.#describe(object)).action !== "refuse")
      return run.restart(`${this.#id} changed during the reconcile`);
    await run.confirmParent({ again: false });
    throw new NotOwnedError(object, run.object);
  }

  async #create(write: ObjectWrite): Promise<Stored> {
    const run = this.#run;
    // The garbage collector's deletion of a child can reach us before the deletion of its parent.
    if (!run.isFirstEver) await run.confirmParent({ again: false });
    const { kind, ref, mode } = this.#wanted;
    if (mode === "ensure")
      run.environment.host.observe({ type: "ensuring", controller: run.controller, key: run.key, kind, ref });
    try {
      return await this.#send(write);
    } catch (error) {
      if (mayHaveLanded(error)) run.state.noteUncached(this.#id, ref);
      throw error;
    }
  }

  async #send(write: ObjectWrite): Promise<Stored> {
    const written = (await sendWrite(this.#run.client, write)) as Stored;
    this.#run.noteGuardedWrite(write.kind, written);
    if (write.verb === "apply" && this.#wanted.mode === "apply") this.#acceptForm(written);
    else this.#run.state.normalised?.delete(this.#id);
    return written;
  }

  /** Takes the object for what our fields come to, however it differs from them. */
  #acceptForm(object: Stored): void {
    const { state } = this.#run;
    const normalised = normalForm(this.#wanted.fields, this.#describe(object).applied);
    if (normalised) (state.normalised ??= new Map()).set(this.#id, normalised);
    else state.normalised?.delete(this.#id);
  }

  get #rawClient(): Client {
    return clientFor(this.#run.environment.host.cluster, this.#run);
  }

  /** The same version with its `managedFields`, which the caches do not keep. */
  async #withManagedFields({ metadata }: Stored): Promise<Stored> {
    const { kind, ref } = this.#wanted;
    const live = await this.#rawClient.get(kind, ref);
    if (live?.metadata.resourceVersion === metadata.resourceVersion) return live;
    await this.#run.client.get(kind, ref);
    return this.#run.restart(`${this.#id} changed before it was written`);
  }

  async #fold(object: Stored, managers: readonly string[]): Promise<Stored> {
    const { kind, ref, fieldManager } = this.#wanted;
    const { metadata } = await this.#withManagedFields(object);
    const managedFields = fold(metadata.managedFields ?? [], managers, fieldManager);
    if (!managedFields) return object;
    const body = { metadata: { resourceVersion: metadata.resourceVersion, managedFields } };
    return this.#send({ verb: "patch", kind, ref, patch: { type: "merge", body }, options: {} });
  }

  /** Left as it is, the patch's entry would own our fields with us for ever. */
  async #patch(repair: ObjectWrite): Promise<Stored> {
    return this.#fold(await this.#send(repair), [REPAIR_MANAGER]);
  }

  /** Ahead of an apply, which is then left to deal with whatever this cannot. */
  async #repair(object: Stored): Promise<Stored> {
    const plan = await planRepair(this.#rawClient, this.#wanted, await this.#withManagedFields(object));
    return plan.action === "repair" ? this.#patch(plan.write) : object;
  }

  /** Finds out why an apply was refused: our own mistake, a clash with others' fields, or a field that cannot change. */
  async #overcome(refusal: unknown, object: Stored): Promise<Stored> {
    const wanted = this.#wanted;
    if (!isInvalid(refusal) || wanted.mode !== "apply" || this.#repairs++ === MOST_REPAIRS) throw refusal;
    const alone = await checkAlone(this.#rawClient, wanted);
    if (alone === "invalid") throw refusal;
    const plan = await planRepair(this.#rawClient, wanted, await this.#withManagedFields(object));
    if (plan.action === "repair") return this.#step(await this.#patch(plan.write));
    const fields = plan.fields.filter((field) => refusal.causes.some((cause) => cause.field === field));
    if (fields.length === 0) throw refusal;
    if (!wanted.onImmutable) throw new ImmutableFieldError(wanted, fields, refusal);
    if (isAsLastWanted(wanted, this.#describe(object))) {
      this.#acceptForm(object);
      return object;
    }
    if (alone !== "valid") throw alone;
    return this.#recreate(object, wanted.onImmutable);
  }

  async #recreate(object: Stored, how: ChildOptions["onImmutable"]): Promise<Stored> {
    const run = this.#run;
    const { kind, ref } = this.#wanted;
    const { uid, resourceVersion } = object.metadata;
    const propagationPolicy = how === "orphan" ? "Orphan" : "Background";
    await run.confirmParent({ again: true });
    const lingering = isTerminating(object)
      ? object
      : await run.client.delete(kind, ref, { preconditions: { uid, resourceVersion }, propagationPolicy });
    if (!lingering) return this.#step(undefined);
    // It may lack our label, so no cache would tell of its end.
    if (!(await run.get(kind, ref, { live: true }))) return this.#step(undefined);
    throw new WaitingError("Recreating", `${kind.kind} ${keyOf(ref)} is being deleted, to be made again`);
  }
}
