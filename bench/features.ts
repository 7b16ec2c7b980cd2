// CPU time of the features that need no server, each at N and 10 N, and of each command's start-up:
// ./run bench:features [PART OF A NAME]
import { spawnSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import type { Container, KubeObject } from "@keelson/core";
import { buildManifests, containerSchema, defineController, defineResource, embed } from "@keelson/operator";
import { applyJsonPatch, applyStrategicMergePatch, diff, fieldChanges, jsonPath } from "@keelson/patch";
import { render } from "@keelson/template";
import { convertReview } from "@keelson/webhook";
import { z } from "zod";
import { percentile } from "./compare/samples.ts";

/** The smaller size, and what makes the input of a size and gives the work to time. */
type Feature = [size: number, prepare: (size: number) => () => unknown];

const RUNS = 5;
const LEAST_MS = 100;
const group = "bench.keelson.dev";
const range = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => make(index));

const route = { host: z.string(), port: z.int().default(80) };
const Site = defineResource({
  group,
  version: "v2",
  kind: "Site",
  spec: z.object({ routes: z.array(z.object({ ...route, timeout: z.string().optional() })) }),
  versions: {
    v1: {
      spec: z.object({ backends: z.array(z.object(route)) }),
      toHub: ({ spec }) => ({ spec: { routes: spec.backends } }),
      fromHub: ({ spec }) => ({ spec: { backends: spec.routes } }),
    },
    v1beta1: {
      spec: z.object({ hosts: z.array(z.string()), port: z.int() }),
      toHub: ({ spec: { hosts, port } }) => ({ spec: { routes: hosts.map((host) => ({ host, port })) } }),
      fromHub: ({ spec: { routes } }) => ({
        spec: { hosts: routes.map(({ host }) => host), port: routes[0]?.port ?? 80 },
      }),
    },
  },
});

function site(name: string, routes: number): KubeObject {
  const spec = {
    routes: range(routes, (index) => ({ host: `h${index}.example.com`, port: 8000 + index, timeout: "5s" })),
  };
  return Object.assign({ apiVersion: Site.apiVersion, kind: Site.kind, metadata: { name } }, { spec });
}

function converting(objects: unknown[], version: string): () => Promise<unknown> {
  const request = { uid: "1", desiredAPIVersion: `${group}/${version}`, objects };
  return () =>
    convertReview([Site], { request }, (error) => {
      throw error;
    });
}

/** As a client of that version leaves it, having changed some fields of its spec. */
function editedIn(
  version: string,
  routes: number,
  edit: (spec: Record<string, unknown[]>) => object,
): object {
  const old = Site.conversion?.convert(site("a", routes), `${group}/${version}`) as {
    spec: Record<string, unknown[]>;
  };
  return { ...old, spec: { ...old.spec, ...edit(old.spec) } };
}

function pod(variables: number, prefix = "OLD"): { metadata: object; spec: object } {
  const env = range(variables, (index) => ({ name: `${prefix}_${index}`, value: `${prefix} ${index}` }));
  return { metadata: { name: "web" }, spec: { containers: [{ name: "app", image: "app:1", env }] } };
}

function podRules(): object {
  const field = (name: string, rules: object): object => ({ fields: new Map([[name, rules]]) });
  const byName = { strategy: "merge", mergeKey: "name" };
  return field("spec", field("containers", { ...byName, elements: field("env", byName) }));
}

function rendering(template: string): Feature {
  const item = (index: number): object => ({ name: `item-${index}`, labels: { tier: `t${index % 7}` } });
  return [300, (size) => render.bind(undefined, template, { items: range(size, item) })];
}

function manifestsOf(spec: () => z.ZodObject): () => unknown {
  return () => {
    const Big = defineResource({ group, version: "v1", kind: "Big", spec: spec() });
    return buildManifests({ name: "big", controllers: [defineController({ for: Big, reconcile() {} })] }, {});
  };
}

const fields = (count: number, make: () => z.ZodType): z.ZodObject =>
  z.object(Object.fromEntries(range(count, (index) => [`field${index}`, make()])));

const FEATURES: Record<string, Feature> = {
  "Convert a review of N objects, each losing 5 fields": [
    100,
    (size) =>
      converting(
        range(size, (index) => site(`s${index}`, 5)),
        "v1",
      ),
  ],
  "Convert one object with N list items": [100, (size) => converting([site("a", size)], "v1")],
  "Convert it back after an edit": [
    100,
    (size) =>
      converting([editedIn("v1", size, ({ backends = [] }) => ({ backends: backends.slice(1) }))], "v2"),
  ],
  "Convert it back after an edit that a kept field would undo": [
    100,
    (size) => converting([editedIn("v1beta1", size, ({ hosts = [] }) => ({ hosts: hosts.slice(1) }))], "v2"),
  ],
  "Template: range over N items": rendering(
    "{{ range .items }}- {{ .name | upper | quote }}: {{ .labels.tier }}\n{{ end }}",
  ),
  "Template: toYaml and fromYaml of N items": rendering("{{ toYaml . | fromYaml | toJson }}"),
  "Template: set N keys, and sort them": rendering(
    "{{ $all := dict }}{{ range .items }}{{ $_ := set $all .name 1 }}{{ end }}{{ keys $all | sortAlpha | uniq }}",
  ),
  "Template: include and a regex for N items": rendering(
    '{{ define "n" }}{{ regexReplaceAll "[0-9]+" .name "x" }}{{ end }}{{ range .items }}{{ include "n" . }}{{ end }}',
  ),
  "diff of N changed list items": [300, (size) => diff.bind(undefined, pod(size), pod(size, "NEW"))],
  "diff of N containers that each gain a field": [
    3,
    (size) => {
      const containers = range(size, (index) => ({
        name: `app-${index}`,
        env: range(10, (at) => ({ name: `V${at}`, value: `${index}` })),
      }));
      return diff.bind(
        undefined,
        containers,
        containers.map((each) => ({ ...each, workingDir: "/" })),
      );
    },
  ],
  "fieldChanges of N new list items": [300, (size) => fieldChanges.bind(undefined, pod(0), pod(size))],
  "JSON patch of N operations": [
    300,
    (size) => applyJsonPatch.bind(undefined, pod(0), diff(pod(0), pod(size))),
  ],
  "Strategic merge of N items into N": [
    300,
    (size) =>
      applyStrategicMergePatch.bind(undefined, pod(size), pod(size, "NEW"), {
        isBuiltIn: true,
        rules: podRules(),
      }),
  ],
  "JSONPath filter over N items": [
    300,
    (size) => jsonPath.bind(undefined, pod(size), '$..env[?(@.name=="OLD_7")].value'),
  ],
  "Define a resource of N fields, and build its manifests": [
    300,
    (size) => manifestsOf(() => fields(size / 10, () => fields(10, () => z.string().max(63).default("x")))),
  ],
  "The same with N embedded containers": [
    3,
    (size) =>
      manifestsOf(() => fields(size, () => embed(z.custom<Container<string | number>>(), containerSchema))),
  ],
};

const COMMANDS = [
  "apps/hello-operator/dist/main.js --help",
  "apps/hello-operator/dist/main.js crds",
  "apps/hello-operator/dist/main.js manifests",
  "apps/hello-operator/dist/main.js alerts",
  ...["webapp", "database", "cluster", "patch", "resource-override"].map(
    (app) => `apps/${app}-operator/dist/main.js manifests`,
  ),
  "packages/cli/bin/keelson.js --help",
  "--eval 0",
];
const REPORT_USAGE = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.cpuUsage())))`;

const millisecondsOf = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000;

/** The median of the runs after one to warm up. */
async function median(run: () => Promise<number> | number): Promise<number> {
  const costs: number[] = [];
  for (let index = 0; index <= RUNS; index++) costs.push(await run());
  return percentile(costs.slice(1), 0.5);
}

async function costOf(work: () => unknown): Promise<number> {
  const start = process.cpuUsage();
  for (let calls = 1; ; calls++) {
    await work();
    const spent = millisecondsOf(process.cpuUsage(start));
    if (spent >= LEAST_MS) return spent / calls;
  }
}

function startUpOf(command: string): number {
  const options = { cwd: join(import.meta.dirname, ".."), env: {}, encoding: "utf8" } as const;
  const { status, stderr } = spawnSync(
    process.execPath,
    ["--import", REPORT_USAGE, ...command.split(" ")],
    options,
  );
  if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
  return millisecondsOf(JSON.parse(stderr.slice(stderr.lastIndexOf("{"))) as NodeJS.CpuUsage);
}

const isChosen = (name: string): boolean => name.includes(process.argv[2] ?? "");
const row = (...cells: (string | number)[]): void =>
  console.log(
    `| ${cells.map((cell) => (typeof cell === "number" ? Number(cell.toPrecision(3)) : cell)).join(" | ")} |`,
  );

console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, ${RUNS} runs\n`,
);
console.log("| Work | N | CPU ms | At 10 N | Growth |\n| --- | --- | --- | --- | --- |");
for (const [name, [size, prepare]] of Object.entries(FEATURES).filter(([each]) => isChosen(each))) {
  const [small, large] = [prepare(size), prepare(10 * size)];
  const [atLarge, atSmall] = [await median(() => costOf(large)), await median(() => costOf(small))];
  row(name, size, atSmall, atLarge, atLarge / atSmall);
}
console.log("\n| Command | CPU ms |\n| --- | --- |");
for (const command of COMMANDS.filter(isChosen))
  row(`node ${command}`, await median(() => startUpOf(command)));
