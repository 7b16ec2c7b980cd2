import type { Client, Kind, ObjectRef } from "@keelson/core";
import { defineResource } from "@keelson/crd";
import { z } from "zod";

export const Widget = defineResource({
  group: "parts.keelson.dev",
  version: "v1",
  kind: "Widget",
  spec: z.object({ size: z.number().int().optional() }),
  status: z.object({
    ours: z.string().optional(),
    theirs: z.string().optional(),
    counts: z.record(z.string(), z.number().int()).optional(),
  }),
});

/** Passes requests to the real server and records them. `beforePatch` plays another writer. */
export function recording(client: Client, beforePatch?: (count: number) => Promise<unknown>) {
  const requests: string[] = [];
  let patches = 0;
  const recorder: Pick<Client, "get" | "patch"> = {
    get(...args) {
      requests.push("get");
      return client.get(...args);
    },
    async patch(...args) {
      requests.push("patch");
      await beforePatch?.(++patches);
      return client.patch(...args);
    },
  };
  return { ...recorder, requests };
}

export function merge<K extends Kind>(
  client: Client,
  kind: K,
  ref: ObjectRef,
  body: object,
  subresource?: string,
) {
  return client.patch(kind, ref, { type: "merge", body }, { fieldManager: "other", subresource });
}
