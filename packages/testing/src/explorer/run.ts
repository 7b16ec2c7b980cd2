import { type Client, isApiError, messageOf, Namespace, type Stored } from "@keelson/core";
import type { Session } from "../cluster/session.ts";
import type { TestCluster } from "../cluster/test-cluster.ts";
import { NotSettledError } from "../cluster/wait.ts";
import { captureEndState, type EndState } from "./end-state.ts";
import type { ExploreOptions, Step } from "./options.ts";
import type { Perturbation } from "./perturbation.ts";
import { Sabotage } from "./sabotage.ts";

export type RunOutcome =
  | { type: "ended"; state: EndState }
  | { type: "failed"; cause: "unsettled" | "invariant" | "step"; message: string }
  | { type: "not applicable"; why: string };

export interface RunResult {
  outcome: RunOutcome;
  sabotage: Sabotage;
  timeline: readonly string[];
  wroteClusterScoped: boolean;
}

class RunEnded extends Error {
  readonly outcome: RunOutcome;

  constructor(outcome: RunOutcome) {
    super(outcome.type);
    this.outcome = outcome;
  }
}

/** The steps played once, with at most one perturbation. */
class Run {
  readonly #options: ExploreOptions;
  readonly #perturbation: Perturbation | undefined;
  readonly #session: Session;
  readonly #sabotage: Sabotage;
  readonly #admin: Client;
  #oldVersion: string | undefined;

  constructor(
    options: ExploreOptions,
    perturbation: Perturbation | undefined,
    parts: { session: Session; sabotage: Sabotage; admin: Client },
  ) {
    this.#options = options;
    this.#perturbation = perturbation;
    this.#session = parts.session;
    this.#sabotage = parts.sabotage;
    this.#admin = parts.admin;
  }

  async play(): Promise<void> {
    const { steps, before, outside } = this.#options;
    await outside?.reset?.(this.#session.context);
    await before?.(this.#session.context);
    await this.#session.start();
    await this.#settle();
    for (const [index, step] of steps.entries()) {
      this.#sabotage.step = index + 1;
      this.#session.timeline.add(`step ${index + 1}`);
      await this.#beforeStep(index + 1);
      await this.#take(step, index + 1);
      await this.#afterStep(index + 1);
    }
  }

  async #beforeStep(step: number): Promise<void> {
    const aim = this.#perturbation;
    if (aim?.type === "old-view" && aim.from === step) {
      const { resourceVersion } = await this.#admin.list(Namespace, {
        fieldSelector: "metadata.name=default",
      });
      this.#oldVersion = resourceVersion;
    } else if (aim?.type === "hold-cache" && aim.step === step) {
      this.#session.timeline.add(`! the cache of ${aim.resource} falls behind`);
      this.#sabotage.hold(aim.resource);
    } else if (aim?.type === "merge" && aim.step === step) {
      this.#session.timeline.add("! the operator sees nothing until after the next step");
      this.#sabotage.hold();
    }
  }

  async #take(step: Step, number: number): Promise<void> {
    try {
      await this.#session.within(Promise.resolve(step(this.#session.context)), "it did not return");
    } catch (error) {
      const message = `Step ${number} failed: ${messageOf(error)}`;
      // A step may need what the operator has done, such as the end of a deletion.
      const isStarved = this.#sabotage.isHolding;
      throw new RunEnded(
        isStarved ? { type: "not applicable", why: message } : { type: "failed", cause: "step", message },
      );
    }
  }

  async #afterStep(step: number): Promise<void> {
    const aim = this.#perturbation;
    const { timeline } = this.#session;
    if (aim?.type === "merge" && aim.step === step) return;
    if (aim?.type === "merge" && aim.step + 1 === step) this.#sabotage.release({ lose: true });
    await this.#settle();
    if (aim?.type === "old-view" && aim.step === step) {
      timeline.add(`! restart, seeing ${aim.resource} as they were before step ${aim.from}`);
      this.#sabotage.hold(aim.resource, this.#oldVersion);
      await this.#session.restart();
      await this.#settle();
    }
    if (aim?.type === "hold-cache" && aim.step <= step && step < aim.through) return;
    if (this.#sabotage.isHolding) {
      timeline.add("! the cache catches up");
      this.#sabotage.release({ lose: false });
      await this.#settle();
    }
    await this.#checkInvariants(step);
  }

  #settle(): Promise<void> {
    return this.#session.settle({ requeues: true, isHeld: this.#sabotage.isHeld });
  }

  async #checkInvariants(step: number): Promise<void> {
    for (const [name, invariant] of Object.entries(this.#options.invariants ?? {})) {
      const problem = await Promise.resolve(this.#session.context)
        .then(invariant)
        .then(
          (verdict) => (verdict === false ? "" : undefined),
          (error: unknown) => `: ${messageOf(error)}`,
        );
      if (problem === undefined) continue;
      throw new RunEnded({
        type: "failed",
        cause: "invariant",
        message: `"${name}" does not hold after step ${step}${problem}`,
      });
    }
  }
}

/** Cluster-scoped objects count only if this run created them. Others are the cluster's own, or another test's. */
function isOfThisRun({ metadata }: Stored, session: Session): boolean {
  return metadata.namespace !== undefined || session.createdUids.has(metadata.uid);
}

/** A namespace can be left behind, but the next run needs the names of cluster-scoped objects. */
async function removeClusterScoped(session: Session, admin: Client): Promise<void> {
  for (const kind of session.kinds.filter(({ namespaced }) => !namespaced)) {
    for (const { metadata } of (await admin.list(kind, { metadataOnly: true })).items) {
      if (!session.createdUids.has(metadata.uid)) continue;
      if (!(await admin.delete(kind, metadata)) || !metadata.finalizers) continue;
      await admin
        .patch(kind, metadata, { type: "merge", body: { metadata: { finalizers: null } } })
        .catch((error: unknown) => {
          if (!isApiError(error, 404)) throw error;
        });
    }
  }
}

export async function runSteps(
  cluster: TestCluster,
  options: ExploreOptions,
  perturbation?: Perturbation,
): Promise<RunResult> {
  const admin = cluster.client;
  const sabotage = new Sabotage(perturbation, admin, options.seed ?? 0);
  const session = await cluster.openSession(options.operator, { ...options, saboteur: sabotage });
  sabotage.session = session;
  let outcome: RunOutcome;
  try {
    await new Run(options, perturbation, { session, sabotage, admin }).play();
    const objects = (await session.listObjects()).filter((object) => isOfThisRun(object, session));
    const outside = await options.outside?.snapshot?.(session.context);
    outcome = { type: "ended", state: captureEndState(objects, outside, session.context.namespace) };
  } catch (error) {
    if (error instanceof RunEnded) outcome = error.outcome;
    else if (error instanceof NotSettledError)
      outcome = { type: "failed", cause: "unsettled", message: error.message };
    else throw error;
  } finally {
    await session.stop();
    if (session.wroteClusterScoped) await removeClusterScoped(session, admin);
  }
  return {
    outcome,
    sabotage,
    timeline: session.timeline.lines,
    wroteClusterScoped: session.wroteClusterScoped,
  };
}
