import { type Client, messageOf, Namespace } from "@keelson/core";
import type { Session } from "../cluster/session.ts";
import type { TestCluster } from "../cluster/test-cluster.ts";
import { NotSettledError } from "../cluster/wait.ts";
import { captureEndState, type EndState } from "./end-state.ts";
import { FaultInjector } from "./fault-injector.ts";
import { metadataEdits } from "./hand-edit.ts";
import type { ExploreOptions } from "./options.ts";
import { type Faults, OWN_WEBHOOKS, type Perturbation } from "./perturbation.ts";
import { obliterate } from "./restore.ts";
import { isTampering, repairableChildren, type Scene, tamper } from "./tampering.ts";

type Stop =
  | { type: "failed"; cause: "unsettled" | "invariant" | "step"; message: string }
  | { type: "not applicable"; why: string };

/** How things stand once a step has settled. */
interface Stage {
  state: EndState;
  children: string[];
  labelled: string[];
}

export interface RunResult extends Scene {
  /** Absent if it came to its end. */
  stop: Stop | undefined;
  /** By step. A perturbed run has only the last, and that of a tampering. */
  stages: Map<number, Stage>;
}

/** The steps played once. */
interface Run extends Omit<RunResult, "stop"> {
  /** The first fault. The injector sees to the second. */
  aim: Perturbation | undefined;
  /** For `old-view`: the cluster's resourceVersion before its first step. */
  oldVersion?: string;
}

async function beforeStep(run: Run, step: number): Promise<void> {
  const { aim, admin, session, injector } = run;
  injector.step = step;
  session.timeline.add(`step ${step}`);
  if (aim?.type === "old-view" && aim.from === step) {
    run.oldVersion = (
      await admin.list(Namespace, { fieldSelector: "metadata.name=default" })
    ).resourceVersion;
  }
  if (aim?.step !== step) return;
  if (aim.type === "hold-cache") {
    injector.noteFault(aim, `the cache of ${aim.resource} falls behind`);
    injector.hold(aim.resource);
  } else if (aim.type === "merge") {
    injector.noteFault(aim, "the operator sees nothing until after the next step");
    injector.hold();
  } else if (aim.type === "webhook-down" && aim.target === OWN_WEBHOOKS) {
    injector.noteFault(aim, "the operator goes down, and its webhooks with it");
    session.crash();
  } else if (aim.type === "webhook-down") injector.beginOutage(aim);
}

/** Resolves to whether the operator has now seen everything, and settled. */
async function afterStep({ aim, session, injector, oldVersion }: Run, step: number): Promise<boolean> {
  if (aim?.type === "merge" && aim.step === step) return false;
  if (aim?.type === "merge" && aim.step + 1 === step) injector.release({ lose: true });
  await session.settle({ requeues: true });
  if (session.isDown) {
    if (aim?.type === "stay-down" && aim.step === step) return false;
    session.timeline.add("! restart");
    await session.restart();
    await session.settle({ requeues: true });
  }
  if (aim?.type === "old-view" && aim.step === step) {
    injector.noteFault(aim, `restart, seeing ${aim.resource} as they were before step ${aim.from}`);
    injector.hold(aim.resource, oldVersion);
    await session.restart();
    await session.settle({ requeues: true });
  }
  if (aim?.type === "hold-cache" && aim.step <= step && step < aim.through) return false;
  if (injector.isHindering) {
    session.timeline.add(injector.isHolding ? "! the cache catches up" : "! the webhook is back");
    injector.release({ lose: false });
    injector.endOutage();
    await session.settle({ requeues: true });
  }
  return true;
}

async function captureStage(run: Run, { outside }: ExploreOptions): Promise<Stage> {
  const { context } = run.session;
  const objects = await run.session.inventory.listOwnObjects();
  const state = captureEndState(objects, await outside?.snapshot?.(context), context.namespace);
  const children = [...repairableChildren(run, objects)];
  const labelled = children.filter(
    ([, { metadata }]) => metadataEdits(run.injector.written.get(metadata.uid)).length > 0,
  );
  return { state, children: children.map(([name]) => name), labelled: labelled.map(([name]) => name) };
}

/** Resolves to why it stopped early, if it did. */
async function play(run: Run, options: ExploreOptions): Promise<Stop | undefined> {
  const { aim, session, injector } = run;
  await options.outside?.reset?.(session.context);
  await options.before?.(session.context);
  await session.start();
  await session.settle({ requeues: true });
  for (const [index, take] of options.steps.entries()) {
    const step = index + 1;
    await beforeStep(run, step);
    try {
      await session.within(Promise.resolve(take(session.context)), "it did not return");
    } catch (error) {
      const message = `Step ${step} failed: ${messageOf(error)}`;
      // A step may need what the operator has done, such as the end of a deletion.
      if (session.isDown && /failed calling webhook/.test(message))
        return { type: "not applicable", why: `Step ${step} needs a webhook that is down` };
      if (injector.isHindering || session.isDown) return { type: "not applicable", why: message };
      return { type: "failed", cause: "step", message };
    }
    if (!(await afterStep(run, step))) continue;
    const isTampered = isTampering(aim) && aim.step === step;
    if (isTampered) {
      const why = await tamper(run, aim);
      if (why) return { type: "not applicable", why };
      await session.settle({ requeues: true });
    }
    if (!aim || isTampered || step === options.steps.length)
      run.stages.set(step, await captureStage(run, options));
    for (const [name, invariant] of Object.entries(options.invariants ?? {})) {
      const message = `"${name}" does not hold after step ${step}`;
      try {
        if ((await invariant(session.context)) === false)
          return { type: "failed", cause: "invariant", message };
      } catch (error) {
        return { type: "failed", cause: "invariant", message: `${message}: ${messageOf(error)}` };
      }
    }
  }
  return undefined;
}

/** A namespace can be left behind, but the next run needs the names of cluster-scoped objects. */
export async function removeClusterScoped(session: Session, admin: Client): Promise<void> {
  for (const kind of session.inventory.kinds.filter(({ namespaced }) => !namespaced)) {
    for (const object of (await admin.list(kind, { metadataOnly: true })).items)
      if (session.inventory.createdUids.has(object.metadata.uid))
        await obliterate(admin, kind, object, session.mustRun);
  }
}

export async function runSteps(
  cluster: TestCluster,
  options: ExploreOptions,
  faults: Faults,
): Promise<RunResult> {
  const admin = cluster.client;
  const session = await cluster.openSession(options.operator, options);
  const injector = new FaultInjector(session, faults, admin, options.seed ?? 0);
  session.injector = injector;
  const run: Run = { aim: faults[0], admin, session, injector, stages: new Map() };
  try {
    return { ...run, stop: await play(run, options) };
  } catch (error) {
    if (!(error instanceof NotSettledError)) throw error;
    return { ...run, stop: { type: "failed", cause: "unsettled", message: error.message } };
  } finally {
    await session.stop();
    if (session.inventory.wroteClusterScoped) await removeClusterScoped(session, admin);
  }
}
