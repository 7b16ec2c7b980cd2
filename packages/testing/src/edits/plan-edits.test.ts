import type { JSONSchemaProps } from "@keelson/core";
import {
  defineResource,
  embed,
  envVarSchema,
  quantitySchema,
  resourceRequirementsSchema,
} from "@keelson/crd";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { editableFields, planEdits } from "./plan-edits.ts";

const Spec = z.object({
  size: z.int().min(0).max(50),
  tier: z.enum(["gold", "silver", "tin"]).optional(),
  note: z.string().optional(),
  code: z
    .string()
    .regex(/^[A-Z]{3}-[0-9]$/)
    .optional(),
  surge: z.union([z.int(), z.string()]).optional(),
  hosts: z.array(z.string()),
  store: z
    .discriminatedUnion("type", [
      z.object({ type: z.literal("disk"), path: z.string() }),
      z.object({ type: z.literal("bucket"), url: z.string(), region: z.string().optional() }),
    ])
    .optional(),
  resources: embed(z.custom<never>(), resourceRequirementsSchema as never).optional(),
});
function schemaOf(spec: z.ZodObject): JSONSchemaProps {
  const { definition } = defineResource({ group: "example.com", version: "v1", kind: "Thing", spec });
  return definition.spec.versions[0]?.schema?.openAPIV3Schema?.properties?.spec ?? {};
}
const schema = schemaOf(Spec);
const sample = { size: 1, note: "hi", hosts: ["a"] };

test.each([0, 1, 2, 3, 4])(
  "seed %i gives valid edits of every sort, and the same ones again",
  async (seed) => {
    const edits = await planEdits(schema, sample, { seed });
    const specs = edits.map(({ after }) => Spec.parse(after));
    const valuesOf = <K extends keyof (typeof specs)[number]>(key: K) => specs.map((spec) => spec[key]);
    expect(valuesOf("size")).toEqual(expect.arrayContaining([0, 50]));
    expect(new Set(valuesOf("tier"))).toEqual(new Set([undefined, "gold", "silver", "tin"]));
    expect(valuesOf("note")).toEqual(expect.arrayContaining([undefined, ""]));
    expect(valuesOf("surge")).toEqual(
      expect.arrayContaining([expect.any(Number), expect.stringMatching(/%$/)]),
    );
    expect(valuesOf("hosts")).toContainEqual([]);
    expect(valuesOf("hosts")).toContainEqual(["a", expect.any(String), expect.any(String)]);
    expect(valuesOf("hosts")).toContainEqual([expect.any(String), expect.any(String), "a"]);
    expect(valuesOf("store")).toContainEqual({ type: "disk", path: expect.stringMatching(/^\//) });
    expect(valuesOf("store")).toContainEqual(
      expect.objectContaining({ type: "bucket", region: expect.any(String) }),
    );
    expect(valuesOf("resources")).toContainEqual({ requests: { cpu: "100m" } });
    expect((await planEdits(schema, sample, { seed })).map(({ id }) => id)).toEqual(
      edits.map(({ id }) => id),
    );
  },
);

test("given values replace generated ones, and an excluded field is left alone", async () => {
  const choices = { values: { "spec.size": [7] }, exclude: ["spec.store"] };
  const [edits, fields] = [await planEdits(schema, sample, choices), editableFields(schema, choices)];
  expect(edits.filter(({ field }) => field === "spec.size").map(({ id }) => id)).toEqual([
    "spec.size: 1 -> 7",
  ]);
  expect([...fields, ...edits.map(({ id }) => id)].filter((name) => name.startsWith("spec.store"))).toEqual(
    [],
  );
});

/** The values that the edits give to a spec's only field, each of which must be valid. */
async function valuesFor(name: string, field: z.ZodType, value?: unknown, seed = 0): Promise<unknown[]> {
  const spec = z.object({ [name]: field });
  const edits = await planEdits(schemaOf(spec), { [name]: value }, { seed });
  return edits.map(({ after }) => spec.parse(after)[name]);
}

describe.each([0, 1, 2])("under seed %i", (seed) => {
  const text = (pattern: RegExp): unknown => expect.stringMatching(pattern);
  const intOrString = z.union([z.int(), z.string()]).optional();
  const quantities = z.record(z.string(), z.string()).optional();
  const store = Spec.shape.store.unwrap();
  const bucket = { type: "bucket", url: "s3://mine" };
  const disk = { type: "disk", path: "/data" };

  test.each<[string, z.ZodType, unknown, unknown]>([
    ["nullable", z.string().nullable(), "a", null],
    ["choice", z.enum(["a", "b"]).nullable(), "a", "b"],
    [
      "either",
      z.discriminatedUnion("is", [
        z.strictObject({ is: z.literal("a"), x: z.int().optional() }),
        z.strictObject({ is: z.literal("b"), y: z.boolean().optional() }),
      ]),
      { is: "a" },
      { is: "b", y: true },
    ],
    ["wasNull", z.string().nullable(), null, text(/^[a-h]+$/)],
    ["step", z.int().min(1).max(99).multipleOf(5), 10, 95],
    ["port", intOrString, undefined, text(/^[a-h]+$/)],
    ["memory", intOrString, undefined, text(/Gi$/)],
    ["storage", z.string().regex(/^[+-]?[0-9.]+[KMG]i$/), "20Gi", text(/^[1-9]Gi$/)],
    ["size", embed(z.custom<never>(), quantitySchema as never), "1Gi", "2Gi"],
    ["letters", z.string().regex(/^\p{Lu}+$/u), "A", text(/^\p{Lu}+$/u)],
    ["hosts", z.array(z.string()).max(1), [], [text(/\.invalid$/)]],
    ["last", z.array(z.int().min(1)), [20, 30, 40], [20, 30, expect.toSatisfy((n: number) => n < 20)]],
    ["map", z.record(z.string(), z.boolean()), { a: true, b: true }, { a: true, b: false }],
    ["store", store, bucket, { ...bucket, region: text(/./) }],
    ["stores", z.array(store), [disk, bucket], [disk, { type: "bucket", url: text(/^https/) }]],
    ["own", z.object({ limits: quantities, requests: quantities }), {}, { requests: { cpu: "100m" } }],
    [
      "rate",
      z.object({ limits: z.int(), requests: z.int() }),
      { limits: 5, requests: 5 },
      { limits: 0, requests: 5 },
    ],
    ["podTemplate", z.looseObject({}).optional(), undefined, { spec: { containers: [expect.anything()] } }],
  ])("%s gets the value that it calls for", async (name, field, value, wanted) => {
    expect(await valuesFor(name, field, value, seed)).toContainEqual(wanted);
  });

  test("no list gets two items of one name", async () => {
    const env = z.array(embed(z.custom<never>(), envVarSchema as never));
    const lists = await valuesFor("env", env, [{ name: "MODE", value: "slow" }, { name: "EMPTY" }], seed);
    expect(lists).toContainEqual(expect.objectContaining({ length: 3 }));
    for (const list of lists as { name: string }[][])
      expect(new Set(list.map(({ name }) => name)).size).toBe(list.length);
  });

  test("a value that is turned down is drawn again", async () => {
    const spec = z.object({ size: z.int().min(1) });
    const accepts = (each: unknown) => Promise.resolve(spec.parse(each).size % 2 === 0);
    const edits = await planEdits(schemaOf(spec), { size: 20 }, { seed, accepts });
    expect(edits.filter(({ after }) => spec.parse(after).size % 2 === 0)).toHaveLength(1);
  });
});

test("edits grow in step with the depth of nested lists", async () => {
  const nested = Array.from({ length: 12 }).reduce<z.ZodType>((inner) => z.array(inner), z.string());
  expect((await valuesFor("deep", nested, [])).length).toBeLessThan(12 * 6);
});
