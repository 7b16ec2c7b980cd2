import { Deployment, type Kind, Pod, Service } from "@keelson/core";
import * as fc from "fast-check";

type Fields = Record<string, unknown>;

const name = fc.constantFrom("a", "b", "c", "d", "e", "f");
const word = fc.constantFrom("x", "y", "z");
const named = <T>(names: string, rest: (name: string) => T) =>
  names.split("").map((each) => ({ name: each, ...rest(each) }));

const container = (each: string) => ({
  image: `${each}:1`,
  args: ["one", "two"],
  env: named("cabd", (value) => ({ value })),
  ports: [{ containerPort: 53 }, { containerPort: 80 }, { containerPort: 53, protocol: "UDP" }],
});
const metadata = {
  name: "subject",
  labels: { a: "x", b: "y", "example.com/c": "z" },
  finalizers: ["example.com/c", "example.com/a", "example.com/b"],
};
const podSpec = {
  containers: named("bac", container),
  volumes: named("ab", () => ({ emptyDir: {} })),
  terminationGracePeriodSeconds: 2n ** 53n + 1n,
};

const rarely = <T>(usual: fc.Arbitrary<T>, ...rare: unknown[]) =>
  fc.oneof({ weight: 12, arbitrary: usual }, { weight: 1, arbitrary: fc.constantFrom(...rare) });
const some = (fields: Record<string, fc.Arbitrary<unknown>>) => fc.record(fields, { requiredKeys: [] });
const joined = (...parts: fc.Arbitrary<Fields>[]) =>
  fc.tuple(...parts).map((all): Fields => Object.assign({}, ...all));
const maybe = (part: fc.Arbitrary<Fields>) => fc.oneof(fc.constant({}), part);

/** A patch for a merged list: edits, additions, deletions, a replacement, and an order that mostly fits them. */
function keyedList(field: string, key: string, identity: fc.Arbitrary<unknown>, body: fc.Arbitrary<Fields>) {
  const item = fc
    .tuple(
      identity,
      fc.oneof({ weight: 3, arbitrary: body }, { weight: 1, arbitrary: fc.constant({ $patch: "delete" }) }),
    )
    .map(([value, rest]): Fields => ({ [key]: value, ...rest }));
  const items = fc.array(
    fc.oneof(
      { weight: 15, arbitrary: item },
      { weight: 1, arbitrary: fc.constant<Fields>({ $patch: "replace" }) },
    ),
    { maxLength: 4 },
  );
  const others = fc.uniqueArray(identity, { maxLength: 3 });
  return fc.tuple(items, others, fc.nat(5), fc.nat(3)).map(([list, extra, style, place]): Fields => {
    const edited = [...new Set(list.filter((each) => !each.$patch).map((each) => each[key]))];
    const order = edited.toSpliced(place, 0, ...extra.filter((each) => !edited.includes(each)));
    const directive = { [`$setElementOrder/${field}`]: order.map((each) => ({ [key]: each })) };
    if (style > 2 || order.length === 0) return { [field]: list };
    return style === 0 ? directive : { ...directive, [field]: list };
  });
}

const finalizers = fc.uniqueArray(
  name.map((each) => `example.com/${each}`),
  { minLength: 1, maxLength: 4 },
);
const metadataPatch = joined(
  some({
    labels: rarely(
      fc.dictionary(name, fc.option(word)),
      null,
      { $patch: "delete" },
      { $patch: "replace", f: "x" },
    ),
    annotations: rarely(fc.dictionary(name, fc.option(word)), { $patch: "replace", f: "x" }),
  }),
  fc.oneof(
    some({ finalizers }),
    some({ "$deleteFromPrimitiveList/finalizers": finalizers }),
    finalizers.map((order) => ({ "$setElementOrder/finalizers": order, finalizers: order.slice(1) })),
    finalizers.map((order) => ({
      "$setElementOrder/finalizers": order,
      "$deleteFromPrimitiveList/finalizers": order.includes("example.com/a") ? [] : ["example.com/a"],
    })),
  ),
);
const containerPatch = joined(
  fc.record({ image: word }),
  some({ args: fc.option(fc.array(word)), resources: fc.constant({ limits: { cpu: "1", memory: null } }) }),
  maybe(keyedList("env", "name", name, some({ value: fc.option(word) }))),
  maybe(
    keyedList(
      "ports",
      "containerPort",
      fc.constantFrom(53, 80, 81),
      some({ hostIP: fc.constant("10.0.0.1") }),
    ),
  ),
);
const volumePatch = rarely<Fields>(
  fc.constantFrom(
    { $retainKeys: ["name", "secret"], secret: { secretName: "s" } },
    { emptyDir: { medium: "Memory" } },
  ),
  { $retainKeys: ["name"], secret: { secretName: "s" } },
  { $patch: "merge" },
) as fc.Arbitrary<Fields>;

export interface Subject {
  kind: Kind;
  object: Fields;
  /** Strategic merge patches. */
  patches: fc.Arbitrary<Fields>;
}

export const subjects: Subject[] = [
  {
    kind: Deployment,
    object: {
      metadata,
      spec: {
        selector: { matchLabels: { app: "x" } },
        template: { metadata: { labels: { app: "x" } }, spec: podSpec },
      },
    },
    patches: some({
      metadata: metadataPatch,
      spec: fc.record(
        {
          replicas: fc.option(fc.nat(5)),
          strategy: fc.constantFrom(
            { $retainKeys: ["type"], type: "Recreate" },
            { $patch: "replace", type: "Recreate" },
            { $patch: "delete" },
            { rollingUpdate: { maxSurge: 3 } },
          ),
          template: fc.record({
            spec: joined(
              keyedList("containers", "name", name, containerPatch),
              maybe(keyedList("volumes", "name", name, volumePatch)),
              maybe(keyedList("imagePullSecrets", "name", name, fc.constant({}))),
              some({ terminationGracePeriodSeconds: fc.constant(2n ** 62n + 1n) }),
            ),
          }),
        },
        { requiredKeys: ["template"] },
      ),
    }),
  },
  {
    kind: Service,
    object: {
      metadata,
      spec: { selector: { a: "x" }, ports: [82, 80, 83, 81].map((port) => ({ name: `p${port}`, port })) },
    },
    patches: some({
      metadata: metadataPatch,
      spec: joined(
        keyedList(
          "ports",
          "port",
          fc.integer({ min: 80, max: 86 }),
          fc.record({
            name: fc.integer({ min: 0, max: 9999 }).map((number) => `n${number}`),
            targetPort: fc.option(fc.constantFrom<unknown>(8080, "web")),
          }),
        ),
        some({
          selector: fc.dictionary(name, fc.option(word)),
          externalIPs: fc.subarray(["192.0.2.1", "192.0.2.2"]),
        }),
      ),
    }),
  },
  {
    kind: Pod,
    object: { metadata, spec: { ...podSpec, automountServiceAccountToken: false } },
    // Little of a Pod's spec may change, so most edits that pass keep the containers in their order.
    patches: some({
      metadata: metadataPatch,
      spec: fc.oneof(
        fc
          .subarray(["b", "a", "c"])
          .map((names) => ({ containers: named(names.join(""), () => ({ image: "new" })) })),
        keyedList("containers", "name", fc.constantFrom("a", "b", "c"), fc.record({ image: word })),
      ),
    }),
  },
];

/** JSON patches over places that exist, places that do not, and every form of index. */
export function jsonPatches(kind: Kind): fc.Arbitrary<Fields[]> {
  const index = fc.constantFrom("0", "1", "2", "3", "-", "-1", "-3", "-4", "01", "x");
  const label = fc.constantFrom("labels/a", "labels/b", "labels/d", "labels/example.com~1c", "annotations/a");
  const pod = kind === Pod ? "/spec" : "/spec/template/spec";
  const operationOn = (path: fc.Arbitrary<string>, value: fc.Arbitrary<unknown>) =>
    fc.oneof(
      fc.record({ op: fc.constantFrom("add", "add", "replace", "replace", "test"), path, value }),
      fc.record({ op: fc.constant("remove"), path }),
      fc.record({ op: fc.constantFrom("move", "copy"), from: path, path }),
    );
  return fc.array(
    fc.oneof(
      operationOn(
        label.map((each) => `/metadata/${each}`),
        fc.option(word),
      ),
      operationOn(
        index.map((each) => `/metadata/finalizers/${each}`),
        name.map((each) => `example.com/${each}`),
      ),
      kind === Service
        ? operationOn(
            index.map((each) => `/spec/ports/${each}`),
            fc.constant({ name: "new", port: 90 }),
          )
        : operationOn(
            index.map((each) => `${pod}/containers/${each}/image`),
            word,
          ),
    ),
    { minLength: 1, maxLength: 2 },
  );
}
