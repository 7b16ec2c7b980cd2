import { getField, isRecord, keyOf, type ManagedFieldsEntry, type Stored } from "@keelson/core";
import type { BoundController } from "./bound-controller.ts";
import type { Write } from "./hot-loop-brake.ts";

/** How many of the values in `body` a `fieldsV1` tree owns. A list counts as one. */
function overlap(fields: unknown, body: unknown): number {
  if (!isRecord(fields)) return 0;
  if (!isRecord(body) || Object.keys(fields).length === 0) return 1;
  return Object.entries(body).reduce(
    (sum, [key, value]) => sum + overlap(getField(fields, `f:${key}`), value),
    0,
  );
}

/** The other manager that holds most of what we write; among equals, the latest to write. */
export function findRival(
  entries: readonly ManagedFieldsEntry[],
  ours: string,
  body: object,
): string | undefined {
  const others = entries.filter(({ manager }) => manager !== ours);
  const ranked = others.map(({ manager, fieldsV1, time = "" }) => ({
    manager,
    time,
    score: overlap(fieldsV1, body),
  }));
  return ranked.sort((a, b) => b.score - a.score || b.time.localeCompare(a.time))[0]?.manager;
}

/** Called as a hold begins. The other side has just written, so the contested fields are in its name. */
export async function reportHotLoop(
  controller: BoundController,
  object: Stored,
  culprit: Write,
): Promise<void> {
  const { host, fieldManager, name, recorder } = controller;
  const live = await host.caches.client
    .get(culprit.kind, culprit.ref, { signal: host.halt })
    .catch(() => undefined);
  const rival = findRival(live?.metadata.managedFields ?? [], fieldManager, culprit.body);
  const otherSide = rival
    ? `field manager "${rival}" writes it too: let only one of the two set these fields`
    : "no other field manager shows on it: check who deletes it, and that the reconciler gives the same result each time";
  const subject = `${culprit.kind.kind} ${keyOf(culprit.ref)}`;
  const message = `Slowed down, because ${subject} is rewritten over and over with no change of spec; ${otherSide}`;
  host.metrics.meter(name).counts.holds++;
  host.logger.warn(message, { controller: name, object: keyOf(object.metadata) });
  recorder.record(object, { type: "Warning", reason: "HotLoop", message });
}
