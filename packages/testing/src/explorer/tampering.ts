import { type Client, controllerOf, isApiError, isTerminating, type Stored } from "@keelson/core";
import { PARENT_ANNOTATION } from "@keelson/runtime/internal";
import type { Session } from "../cluster/session.ts";
import { nameObjects } from "./end-state.ts";
import type { FaultInjector } from "./fault-injector.ts";
import { editByHand, metadataEdits } from "./hand-edit.ts";
import type { Perturbation } from "./perturbation.ts";
import { restore } from "./restore.ts";

/** What someone does to the objects between two steps. The operator must bring them back as they were. */
export type Tampering = Extract<
  Perturbation,
  { type: "edit-child" | "edit-metadata" | "delete-child" | "restore" }
>;

export interface Scene {
  admin: Client;
  session: Session;
  injector: FaultInjector;
}

export function isTampering(perturbation: Perturbation | undefined): perturbation is Tampering {
  return ["edit-child", "edit-metadata", "delete-child", "restore"].includes(perturbation?.type ?? "");
}

/** By `Kind name`. What `ensure` made, or a step wrote to, holds something that the operator cannot make again. */
export function repairableChildren(
  { session, injector }: Scene,
  objects: readonly Stored[],
): Map<string, Stored> {
  const isRepairable = (object: Stored): boolean =>
    injector.written.has(object.metadata.uid) &&
    Boolean(controllerOf(object) ?? object.metadata.annotations?.[PARENT_ANNOTATION]) &&
    !isTerminating(object) &&
    !session.inventory.isEnsured(object) &&
    !session.inventory.uidsWrittenByTest.has(object.metadata.uid);
  return new Map(
    [...nameObjects(objects, session.context.namespace)].filter(([, each]) => isRepairable(each)),
  );
}

async function carryOut(scene: Scene, tampering: Tampering): Promise<string | undefined> {
  const { admin, session, injector } = scene;
  if (tampering.type === "restore") {
    if (session.hasNodes) return "on an existing cluster, a restore would skip other programs' finalizers";
    injector.noteFault(tampering, "everything is lost, and restored from a backup");
    await restore(session, admin, (kind) => injector.keepsStatusOf(kind));
    return undefined;
  }
  const child = repairableChildren(scene, await session.inventory.listOwnObjects()).get(tampering.child);
  const written = child && injector.written.get(child.metadata.uid);
  if (!child || !written) return "this run did not reach that point";
  const kind = session.inventory.kindOf(child);
  // Noted first, as the repair may come before the answer.
  if (tampering.type === "delete-child") {
    injector.noteFault(tampering, `someone deletes ${tampering.child}`);
    await admin.delete(kind, child.metadata, { propagationPolicy: "Background" });
    return undefined;
  }
  if (tampering.type === "edit-metadata") {
    injector.noteFault(tampering, `someone edits the labels and annotations of ${tampering.child}`);
    const patch = { type: "json", body: metadataEdits(written) } as const;
    await admin.patch(kind, child.metadata, patch, { fieldManager: "kubectl-edit" });
    return undefined;
  }
  injector.noteFault(tampering, `someone edits ${tampering.child}`);
  const path = await editByHand(admin, kind, { child, written, seed: injector.seed });
  if (!path) return "the child has no field that can be changed";
  session.timeline.add(`! the edit was to ${path}`);
  return undefined;
}

/** Resolves to why it cannot be done, if so. */
export function tamper(scene: Scene, tampering: Tampering): Promise<string | undefined> {
  return carryOut(scene, tampering).catch((error: unknown) => {
    if (!isApiError(error) || !(error.blamesRequest || error.isDenial)) throw error;
    return `the server refuses it: ${error.message}`;
  });
}
