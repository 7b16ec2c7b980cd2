import { defineResource } from "@keelson/crd";
import type { Controller } from "@keelson/runtime";
import { z } from "zod";
import type { Cluster } from "../support/cluster.ts";
import { eventsIn, readyOf, runInProcess, type TestOperatorOptions } from "../support/operator.ts";

export const Widget = defineResource({
  group: "test.keelson.dev",
  version: "v1",
  kind: "Widget",
  spec: z.object({
    // The refinement is unknown to the server, so invalid objects can be stored.
    value: z
      .string()
      .refine((value) => value !== "invalid", "is not allowed")
      .optional(),
    items: z.array(z.string()).optional(),
  }),
  status: z.object({
    note: z.string().optional(),
    foreign: z.string().optional(),
    count: z.int().optional(),
  }),
});

/** A fresh namespace, with shorthands for the Widgets in it. */
export async function scene(cluster: Cluster) {
  const namespace = await cluster.namespace();
  const { admin } = cluster;
  const ref = (name = "a") => ({ name, namespace });
  const patch = (body: object, name = "a", subresource?: string) =>
    admin.patch(Widget, ref(name), { type: "merge", body }, { subresource });
  return {
    namespace,
    admin,
    ref,
    patch,
    create: (spec: { value?: string; items?: string[] } = {}, name = "a", metadata: object = {}) =>
      admin.create(Widget, { metadata: { ...ref(name), ...metadata }, spec }),
    edit: (spec: object, name = "a") => patch({ spec }, name),
    get: (name = "a") => admin.get(Widget, ref(name)),
    remove: (name = "a") => admin.delete(Widget, ref(name)),
    ready: (name = "a") => readyOf(cluster, Widget, ref(name)),
    events: () => eventsIn(cluster, namespace),
    run: (controllers: Controller | Controller[], options?: TestOperatorOptions) =>
      runInProcess(
        cluster,
        { name: "widgets", controllers: [controllers].flat() },
        { watchNamespaces: [namespace], ...options },
      ),
  };
}
