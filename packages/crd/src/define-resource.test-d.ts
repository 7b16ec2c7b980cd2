import type { Condition, Deployment, InputOf, Kind, ObjectOf, StatusOf } from "@keelson/core";
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { defineResource, listMap } from "./index.ts";

const names = { group: "demo.keelson.dev", version: "v1", kind: "Widget" } as const;
const Widget = defineResource({
  group: "demo.keelson.dev",
  version: "v1",
  kind: "Widget",
  spec: z.object({ name: z.string(), size: z.int().default(1) }),
  status: z.object({ phase: z.enum(["Up", "Down"]) }),
});
const metadata = { name: "a" };

expectTypeOf(Widget).toExtend<Kind>();
declare const widget: ObjectOf<typeof Widget>;
expectTypeOf(widget.apiVersion).toEqualTypeOf<"demo.keelson.dev/v1">();
expectTypeOf(widget.kind).toEqualTypeOf<"Widget">();
expectTypeOf(widget.spec).toEqualTypeOf<{ name: string; size: number }>();
expectTypeOf<StatusOf<typeof Widget>>().toEqualTypeOf<{
  phase?: "Up" | "Down";
  conditions?: Condition[];
  observedGeneration?: number;
}>();

export const inputs: InputOf<typeof Widget>[] = [
  { metadata, spec: { name: "a" } },
  // @ts-expect-error The spec needs a name.
  { metadata, spec: {} },
  // @ts-expect-error The spec cannot be left out.
  { metadata },
  // @ts-expect-error No such field.
  { metadata, spec: { name: "a", colour: "red" } },
  // @ts-expect-error Another kind.
  { metadata, kind: "Gadget", spec: { name: "a" } },
];
// @ts-expect-error Not one of the phases.
export const wrongStatus: StatusOf<typeof Widget> = { phase: "Sideways" };

const Bare = defineResource({ ...names, spec: z.object({ size: z.int().default(1) }) });
export const withoutSpec: InputOf<typeof Bare> = { metadata };
// @ts-expect-error Only the standard fields exist.
export const bareStatus: StatusOf<typeof Bare> = { observedGeneration: 1, phase: "Up" };

const Empty = defineResource({ ...names, spec: z.object({}), status: z.object({}) });
export const emptyStatus: StatusOf<typeof Empty> = { conditions: [] };

const Own = defineResource({
  ...names,
  spec: z.object({}),
  status: z.object({ conditions: z.array(z.string()) }),
});
expectTypeOf<StatusOf<typeof Own>["conditions"]>().toEqualTypeOf<string[] | undefined>();

// @ts-expect-error No such scope.
defineResource({ ...names, spec: z.object({}), scope: "Global" });
// @ts-expect-error A map list needs a key.
listMap();

// A built-in kind takes a number for a quantity, and gives back a string.
type Limits<T extends InputOf<typeof Deployment>> = NonNullable<
  NonNullable<NonNullable<T["spec"]>["template"]["spec"]>["containers"][number]["resources"]
>["limits"];
expectTypeOf<Limits<ObjectOf<typeof Deployment>>>().toEqualTypeOf<Record<string, string> | undefined>();
expectTypeOf<Limits<InputOf<typeof Deployment>>>().toEqualTypeOf<
  Record<string, string | number> | undefined
>();

const Versioned = defineResource({
  ...names,
  version: "v2",
  storageVersion: "v1",
  spec: z.object({ hosts: z.array(z.string()), size: z.int().default(1) }),
  status: z.object({ ready: z.int() }),
  versions: {
    v1: {
      spec: z.object({ host: z.string() }),
      status: z.object({ up: z.boolean() }),
      toHub({ spec, status }) {
        expectTypeOf(spec).toEqualTypeOf<{ host: string }>();
        expectTypeOf(status.up).toEqualTypeOf<boolean | undefined>();
        return { spec: { hosts: [spec.host] } };
      },
      fromHub({ spec, status }) {
        expectTypeOf(spec).toEqualTypeOf<{ hosts: string[]; size: number }>();
        return { spec: { host: spec.hosts.join() }, status: { up: Boolean(status.ready) } };
      },
    },
    v1alpha1: {
      spec: z.object({ count: z.int() }),
      // @ts-expect-error The hub needs hosts.
      toHub: ({ spec }) => ({ spec: { size: spec.count } }),
      // @ts-expect-error A count is a number.
      fromHub: ({ spec }) => ({ spec: { count: spec.hosts } }),
    },
  },
});
expectTypeOf<ObjectOf<typeof Versioned.versions.v1>["spec"]>().toEqualTypeOf<{ host: string }>();
expectTypeOf<ObjectOf<typeof Versioned.versions.v1>["apiVersion"]>().toEqualTypeOf<"demo.keelson.dev/v1">();
expectTypeOf<StatusOf<typeof Versioned.versions.v1>["up"]>().toEqualTypeOf<boolean | undefined>();
expectTypeOf<keyof typeof Versioned.versions>().toEqualTypeOf<"v1" | "v1alpha1">();
// @ts-expect-error No such version.
defineResource({ ...names, spec: z.object({}), storageVersion: "v9" });
