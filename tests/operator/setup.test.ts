import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import {
  ConfigMap,
  defineController,
  defineOperator,
  Secret,
  silentLogger,
  startOperator,
} from "@keelson/operator";
import { afterAll, expect, expectTypeOf, onTestFinished, test, vi } from "vitest";
import { z } from "zod";

const unreachable = createServer((socket) => socket.destroy());
await once(unreachable.listen(0, "127.0.0.1"), "listening");
afterAll(() => void unreachable.close());
const taken = `127.0.0.1:${(unreachable.address() as AddressInfo).port}`;
const options = { connection: { server: `https://${taken}` }, logger: silentLogger };

const plain = defineController({ name: "plain", for: ConfigMap, reconcile() {} });
const needsA = defineController({ for: ConfigMap, reconcile(_object, _ctx, _services: { a: number }) {} });
const needsB = defineController({ for: Secret, reconcile(_object, _ctx, _services: { b: string }) {} });
const base = { name: "test", controllers: [plain] };

test("setup or services must meet every controller's needs, and services replace setup", async () => {
  const needy = { name: "test", controllers: [plain, needsA, needsB] };
  // @ts-expect-error There is no setup.
  defineOperator(needy);
  // @ts-expect-error `b` is missing.
  defineOperator({ ...needy, setup: () => ({ a: 1 }) });
  const called = vi.fn<() => void>();
  const operator = defineOperator({
    ...needy,
    config: z.object({ b: z.string(), a: z.number().default(1) }),
    async setup(config) {
      expectTypeOf(config).toEqualTypeOf<{ a: number; b: string }>();
      called();
      return config;
    },
  });
  await startOperator(operator, { ...options, services: { a: 1, b: "" } }).stop();
  await startOperator(needy, { ...options, services: { a: 1, b: "" } }).stop();
  // @ts-expect-error `b` is missing.
  await startOperator(operator, { ...options, services: { a: 1 } }).stop();
  // @ts-expect-error `b` is a string.
  await expect(startOperator(operator, { ...options, config: { b: 1 } }).done).rejects.toThrow(/--b/);
  expect(called).not.toHaveBeenCalled();
});

test("probes answer while the API server does not, and close at the end", async () => {
  const running = startOperator(base, { ...options, healthProbeBindAddress: "127.0.0.1:0" });
  onTestFinished(() => running.stop());
  const address = await vi.waitUntil(() => running.addresses.probes);
  const statusOf = async (path: string) => (await fetch(`http://${address}${path}`)).status;
  expect(await Promise.all(["/healthz", "/readyz?verbose", "/metrics"].map(statusOf))).toEqual([
    200, 503, 404,
  ]);
  expect(running.addresses.metrics).toBeUndefined();
  await running.stop();
  await expect(statusOf("/healthz")).rejects.toThrow("fetch failed");
});

test("a port in use is named with its flag", async () => {
  await expect(startOperator(base, { ...options, metricsBindAddress: taken }).done).rejects.toThrow(
    `Cannot listen on ${taken}: the port is in use. Give --metrics-bind-address`,
  );
});

test("a setup that hangs does not hold up a stop, and what it gives later is disposed of", async () => {
  const services = Promise.withResolvers<AsyncDisposable>();
  const called = Promise.withResolvers<AbortSignal>();
  const operator = defineOperator({
    ...base,
    setup(_config, { signal }) {
      called.resolve(signal);
      return services.promise;
    },
  });
  const running = startOperator(operator, options);
  const signal = await called.promise;
  await running.stop();
  expect(signal.aborted).toBe(true);
  const dispose = vi.fn<() => Promise<void>>();
  services.resolve({ [Symbol.asyncDispose]: dispose });
  await expect.poll(() => dispose).toHaveBeenCalledOnce();
});

test("a failed setup ends the operator", async () => {
  const running = startOperator({ ...base, setup: () => Promise.reject(new Error("no database")) }, options);
  await expect(running.ready).rejects.toThrow("Setup failed: no database");
});

test.each([
  [z.object({ logLevel: z.string() }), /clashes with the built-in flag --log-level/],
  [z.object({ path: z.string() }), /variable PATH/],
  [z.object({ apiUrl: z.string(), api_url: z.string() }), /Two settings.*--api-url/],
  [z.object({ nested: z.object({}) }), /"nested".*must be a string/],
  [z.string(), /schema of an object/],
])("an unusable config schema is refused (%#)", (config, message) => {
  expect(() => defineOperator<typeof plain>({ ...base, config })).toThrow(message);
});

test.each([
  z.string().refine(() => false, { error: ({ input }) => `Got ${String(input)}` }),
  z.string().transform((text) => {
    throw new Error(text);
  }),
])("a schema's own words do not show a value (%#)", async (token) => {
  const { done } = startOperator(
    { ...base, config: z.object({ token }) },
    { ...options, config: { token: "hunter2" } },
  );
  await expect(done).rejects.toThrow(/^Invalid (?!.*hunter2)/);
});
