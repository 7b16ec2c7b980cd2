import { type Client, jsonEqual, statusOf } from "@keelson/core";
import { updateStatus } from "@keelson/status-updater";
import { objectId } from "../controller/object-state.ts";
import type { Pass } from "./pass.ts";
import type { PassOutcome, StatusDraft } from "./status-draft.ts";

/** Writes the draft if it differs from what is stored. False when the object is gone. */
export function storeStatus(
  pass: Pass,
  draft: StatusDraft,
  client: Client,
  outcome?: PassOutcome,
): Promise<boolean> {
  const { kind } = pass.controller;
  return pass.inTurn(objectId(kind, pass.object.metadata), async () => {
    const status = draft.build(pass.redactor, outcome);
    if (!kind.hasStatus || jsonEqual(status, statusOf(pass.object) ?? {})) return true;
    const update = await updateStatus(client, kind, pass.object, status as Record<string, never>);
    if (update.outcome === "gone") return false;
    if (update.outcome === "written") pass.noteGuardedWrite(kind, update.object);
    if (update.outcome !== "unchanged") {
      const body = { kind: kind.kind, status };
      pass.countWrite(kind, update.object, body);
    }
    return true;
  });
}
