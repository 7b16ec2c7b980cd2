import { formatSelector, keyOf, matchesSelector, type ObjectRef, type Stored } from "@keelson/core";
import { hasFinalizer } from "@keelson/finalizers";
import type { BoundController } from "./bound-controller.ts";

function report({ options: { finalizer }, host, recorder, name }: BoundController, object: Stored): void {
  if (!finalizer || !host.selector || !hasFinalizer(object, finalizer.name)) return;
  if (matchesSelector(host.selector, object.metadata.labels)) return;
  const message = `This ${object.kind} holds finalizer ${finalizer.name} but is outside selector "${formatSelector(host.selector)}": unless another deployment selects it, restore its labels so that it can be cleaned up`;
  host.logger.warn(message, { controller: name, object: keyOf(object.metadata) });
  recorder.record(object, { type: "Warning", reason: "FinalizerOutsideSelection", message });
}

/** An object that left the selection may now be another deployment's, so it is reported and not finalized. */
export async function reportIfStranded(controller: BoundController, ref: ObjectRef): Promise<void> {
  if (!controller.options.finalizer || !controller.host.selector) return;
  const object = await controller.client.get(controller.kind, ref);
  if (object) report(controller, object);
}
