import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { appPath, parseObjects, runProgram } from "../support/process.ts";

const hello = appPath("hello-operator");
const slow = join(import.meta.dirname, "slow-operator.ts");
const folder = await mkdtemp(join(tmpdir(), "keelson-flags-"));
const [good, broken] = [join(folder, "good"), join(folder, "broken")];

let connections = 0;
const listener = createServer((socket) => {
  connections++;
  socket.destroy();
});

beforeAll(async () => {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const server = `https://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const config = {
    "current-context": "c",
    clusters: [{ name: "c", cluster: { server } }],
    users: [{ name: "c", user: { token: "t" } }],
    contexts: [{ name: "c", context: { cluster: "c", user: "c" } }],
  };
  await writeFile(good, JSON.stringify(config));
  await writeFile(broken, "clusters: [\n  - {{\n");
});

afterAll(async () => {
  listener.close();
  await rm(folder, { recursive: true });
});

test.each<[string, string[], RegExp, NodeJS.ProcessEnv?]>([
  ["no kubeconfig at all", ["run"], /kubeconfig/i, { KUBECONFIG: undefined }],
  ["a missing kubeconfig", ["run", "--kubeconfig", join(folder, "absent")], /absent/],
  ["a broken kubeconfig", ["run", "--kubeconfig", broken], /broken/],
  ["an unknown context", ["run", "--context", "elsewhere"], /elsewhere/],
  ["an unknown flag", ["run", "--worker", "3"], /unknown option '--worker'.*--workers/],
  ["an unknown command", ["start"], /unknown command 'start'/],
  ["a bad selector", ["run", "--selector", "a=b c"], /label selector/],
  ["a bad selector in dev", ["dev", "--selector", "=x"], /label selector/],
  ["a bad worker count", ["run", "--workers", "0"], /--workers.*whole number/],
  ["a bad log level", ["run", "--log-level", "loud"], /debug, info, warn, error/],
  ["an empty namespace", ["run", "--watch-namespace", ""], /Invalid namespace ""/],
  ["a bad operator name", ["run"], /Invalid operator name "My Operator"/, { OPERATOR_NAME: "My Operator" }],
])("%s gives one line and no request", async (_name, args, message, env = {}) => {
  const { code, stdout, stderr } = await runProgram(slow, args, { env: { KUBECONFIG: good, ...env } });
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: [], stderr: [expect.stringMatching(message)] });
  expect(stderr[0]).toMatch(/^error: /);
  expect(connections).toBe(0);
});

test("no command prints the help", async () => {
  const { code, stdout } = await runProgram(hello, []);
  expect(code).toBe(0);
  expect(stdout.join("\n")).toMatch(
    /Usage: hello-operator.*\n {2}run .*\n {2}dev .*\n {2}manifests .*\n {2}crds /s,
  );
});

test("--version prints the version", async () => {
  expect(await runProgram(slow, ["--version"])).toMatchObject({ code: 0, stdout: ["1.2.3"] });
});

test("crds prints the definitions and nothing else", async () => {
  expect(parseObjects((await runProgram(hello, ["crds"])).stdout)).toMatchObject([
    { kind: "CustomResourceDefinition", metadata: { name: "greetings.demo.keelson.dev" } },
  ]);
});
