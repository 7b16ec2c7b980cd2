import type { KubeObject } from "@keelson/core";
import { deepFreeze } from "@keelson/core/internal";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { ConversionError, defineResource, listMap } from "./index.ts";
import { CONVERSION_ANNOTATION } from "./internal.ts";

const names = { group: "demo.dev", version: "v2", kind: "Site" } as const;
const route = z.object({ path: z.string(), port: z.int() });
const bucket = z.object({ type: z.literal("bucket"), name: z.string() });
const disk = z.object({ type: z.literal("disk"), name: z.string() });
const Site = defineResource({
  ...names,
  spec: z.object({
    hosts: z.array(z.string()),
    auto: z.boolean().default(false),
    replicas: z.int().default(1),
    quota: z.int().nullable().optional(),
    routes: z.array(route.extend({ secret: z.string().optional() })).optional(),
    users: z
      .array(z.object({ name: z.string(), role: z.string().optional() }))
      .meta(listMap("name"))
      .optional(),
    store: z.discriminatedUnion("type", [bucket.extend({ region: z.string().optional() }), disk]).optional(),
  }),
  status: z.object({ ready: z.int() }),
  versions: {
    v1: {
      spec: z.object({
        host: z.string(),
        replicas: z.int(),
        legacy: z.string().optional(),
        routes: z.array(route).optional(),
        users: z.array(z.object({ name: z.string() })).optional(),
        store: z.discriminatedUnion("type", [bucket, disk]).optional(),
      }),
      toHub: ({ spec }) => ({
        spec: {
          ...spec,
          hosts: [spec.host.toLowerCase()],
          auto: spec.replicas < 0,
          replicas: Math.max(spec.replicas, 1),
        },
      }),
      fromHub: ({ spec }) => ({
        spec: { ...spec, host: spec.hosts[0] ?? "", replicas: spec.auto ? -1 : spec.replicas },
      }),
    },
    v3: {
      spec: z.object({ names: z.array(z.string()) }),
      toHub: ({ spec }) => ({ spec: { hosts: spec.names } }),
      fromHub: ({ spec }) => ({ spec: { names: spec.hosts } }),
    },
  },
});

type Sample = KubeObject & { spec?: object; status?: object };
const site = (version: string, spec: object, status?: object): Sample => ({
  apiVersion: `demo.dev/${version}`,
  kind: "Site",
  metadata: { name: "a" },
  spec,
  ...(status && { status }),
});
const to = async (version: string, object: Sample): Promise<Sample> =>
  Site.conversion!.convert(deepFreeze(object), `demo.dev/${version}`);
const base = { hosts: ["a"], auto: false, replicas: 1 };

test("any object comes back whole from any tour of the versions", async () => {
  const word = fc.constantFrom("", "a", "B", "c");
  const routes = fc.array(
    fc.record({ path: word, port: fc.nat(2), secret: word }, { requiredKeys: ["path", "port"] }),
  );
  const quota = fc.constantFrom(null, 1, 2n ** 63n - 1n);
  const hub = fc.record(
    { hosts: fc.array(word), auto: fc.boolean(), replicas: fc.nat(3), quota, routes },
    { requiredKeys: ["hosts", "auto", "replicas"] },
  );
  const old = fc.record(
    { host: word, replicas: fc.integer({ min: -3, max: 3 }), legacy: word },
    { requiredKeys: ["host", "replicas"] },
  );
  const status = fc.option(
    fc.record({ ready: fc.nat(), observedGeneration: fc.nat() }, { requiredKeys: [] }),
    { nil: undefined },
  );
  const objects = fc.oneof(
    fc.tuple(fc.constant("v2"), hub, status),
    fc.tuple(fc.constant("v1"), old, fc.constant(undefined)),
  );
  await fc.assert(
    fc.asyncProperty(
      objects,
      fc.array(fc.constantFrom("v1", "v2", "v3"), { maxLength: 5 }),
      async ([version, spec, state], tour) => {
        const original = site(version, spec, state);
        let object = original;
        for (const next of [...tour, version]) object = await to(next, object);
        expect(object).toEqual(original);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

const [x, y] = [
  { path: "/x", port: 1 },
  { path: "/y", port: 2 },
];
const routes = [
  { ...x, secret: "sx" },
  { ...y, secret: "sy" },
];
const store = { type: "bucket", name: "n", region: "r" };

test.each<[string, object, object, object]>([
  ["another field", { quota: 5 }, { replicas: 2 }, { quota: 5, replicas: 2 }],
  ["the one item shown", { hosts: ["a", "b"] }, { host: "c" }, { hosts: ["c", "b"] }],
  [
    "a value that a kept one would override",
    { auto: true, replicas: 3, quota: 5 },
    { replicas: 1 },
    { quota: 5 },
  ],
  ["the order of items", { routes }, { routes: [y, x] }, { routes: routes.toReversed() }],
  [
    "an item, dropping another",
    { routes },
    { routes: [{ ...y, port: 9 }] },
    { routes: [{ ...y, port: 9, secret: "sy" }] },
  ],
  ["a list, removing it", { routes }, { routes: undefined }, {}],
  [
    "a key",
    { users: [{ name: "a", role: "admin" }] },
    { users: [{ name: "b" }] },
    { users: [{ name: "b" }] },
  ],
  [
    "an alternative's field",
    { store },
    { store: { type: "bucket", name: "m" } },
    { store: { ...store, name: "m" } },
  ],
  [
    "the alternative",
    { store },
    { store: { type: "disk", name: "n" } },
    { store: { type: "disk", name: "n" } },
  ],
])("a v1 client edits %s", async (_, before, edit, after) => {
  const seen = await to("v1", site("v2", { ...base, ...before }));
  const spec = JSON.parse(JSON.stringify({ ...seen.spec, ...edit }));
  expect((await to("v2", { ...seen, spec })).spec).toEqual({ ...base, ...after });
});

test("among a thousand kept fields, those that would undo an edit are found in few conversions", async () => {
  let calls = 0;
  const Pool = defineResource({
    ...names,
    spec: z.object({ members: z.array(z.object({ name: z.string(), weight: z.int().optional() })) }),
    versions: {
      v1: {
        spec: z.object({
          members: z.array(z.object({ name: z.string(), isDrained: z.boolean().optional() })),
        }),
        toHub: ({ spec }) => ({ spec }),
        fromHub({ spec }) {
          calls++;
          return {
            spec: { members: spec.members.map(({ name, weight }) => ({ name, isDrained: weight === 0 })) },
          };
        },
      },
    },
  });
  const members = Array.from({ length: 1000 }, (_, index) => ({ name: `m${index}`, weight: index % 400 }));
  const seen = await Pool.conversion!.convert(site("v2", { members }), "demo.dev/v1");
  const edited = { ...seen, spec: { members: members.map(({ name }) => ({ name, isDrained: false })) } };
  const stored: Sample = await Pool.conversion!.convert(edited, "demo.dev/v2");
  expect(stored.spec).toEqual({
    members: members.map((each) => (each.weight === 0 ? { name: each.name } : each)),
  });
  expect(calls).toBeLessThan(150);
});

test("conditions carry over, and nothing is annotated when nothing is lost", async () => {
  const status = {
    observedGeneration: 3,
    conditions: [{ type: "Ready", status: "True", reason: "R", message: "", lastTransitionTime: "t" }],
  };
  expect(await to("v1", site("v2", base, status))).toEqual(site("v1", { host: "a", replicas: 1 }, status));
});

test("an object that lacks required fields converts as far as it goes", async () => {
  expect((await to("v2", site("v1", { replicas: 2 }))).spec).toMatchObject({ hosts: [], replicas: 2 });
});

test.each(["{", "[]", '{"v2":1}', '{"v2":{}}'])("a damaged annotation counts as none: %s", async (text) => {
  const object = {
    ...site("v1", { host: "a", replicas: 1 }),
    metadata: { name: "a", annotations: { [CONVERSION_ANNOTATION]: text } },
  };
  expect(await to("v2", object)).toEqual(site("v2", base));
});

test("refuses unknown versions and bad definitions", async () => {
  await expect(to("v9", site("v2", base))).rejects.toThrow(ConversionError);
  const spec = z.object({});
  const v1 = { spec, toHub: () => ({ spec: {} }), fromHub: () => ({ spec: {} }) };
  const define = (options: object) => () => defineResource({ ...names, spec, ...options });
  expect(define({ versions: { v2: v1 } })).toThrow("versions.v2 is the hub");
  expect(define({ versions: { v1 }, storageVersion: "v3" })).toThrow("storageVersion must be one of v2, v1");
  expect(define({ versions: { v1: { ...v1, toHub: undefined } } })).toThrow("versions.v1.toHub must be");
  expect(define({ versions: { v1: { ...v1, deprecated: "a\nb" } } })).toThrow("versions.v1.deprecated");
  expect(define({ versions: { v1: { ...v1, spec: z.object({ at: z.date() }) } } })).toThrow(
    "versions.v1.spec.at",
  );
  expect(define({})().conversion).toBeUndefined();
});
