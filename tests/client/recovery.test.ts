import { ConfigMap, ConnectionError, type Stored, VirtualClock } from "@keelson/core";
import type { ProxiedRequest } from "@keelson/testing";
import { describe, test } from "vitest";
import { useCluster } from "../support/cluster.ts";
import { proxied } from "./proxied.ts";

const cluster = useCluster();
const laterPage = ({ query }: ProxiedRequest) => query.continue !== undefined;
const namesOf = ({ items }: { items: Stored[] }) => items.map((item) => item.metadata.name);

describe.concurrent("recovery", () => {
  test("a read on a silent connection is answered on a new one", async (t) => {
    const { proxy, client, put } = await proxied(cluster, t);
    const object = await put("a");
    await client.get(ConfigMap, object.metadata);
    proxy.goSilent();
    const read = client.get(ConfigMap, object.metadata);
    await t.expect(client.delete(ConfigMap, object.metadata)).rejects.toThrow(/was silent/);
    t.expect(await read).toEqual(object);
    t.expect(proxy.writes()).toEqual([]);
  });

  test("a handshake that gets no answer is given up", async (t) => {
    const { proxy, client } = await proxied(cluster, t);
    const silence = proxy.goSilent({ includeNew: true });
    await t.expect(client.request({ path: "/api" })).rejects.toThrow(/Cannot connect.*no answer/);
    silence.remove();
    t.expect(await client.request({ path: "/api" })).toMatchObject({ kind: "APIVersions" });
  });

  test("a read is repeated after a reset, three times at most", async (t) => {
    const { proxy, client, put } = await proxied(cluster, t);
    const object = await put("a");
    proxy.intercept({}, () => proxy.resetConnections(), { times: 1 });
    proxy.reset({}, { times: 2 });
    t.expect(await client.get(ConfigMap, object.metadata)).toEqual(object);
    const lost = proxy.loseResponse({});
    await t.expect(client.get(ConfigMap, object.metadata)).rejects.toThrow(ConnectionError);
    t.expect(lost.hits).toBe(4);
  });

  test.for([
    { fault: "reset", stored: 0 },
    { fault: "loseResponse", stored: 1 },
  ] as const)("a write is not repeated after $fault", async ({ fault, stored }, t) => {
    const { proxy, client, namespace } = await proxied(cluster, t);
    proxy[fault]({}, { times: 1 });
    const creating = client.create(ConfigMap, { metadata: { generateName: "a-", namespace } });
    await t.expect(creating).rejects.toThrow(ConnectionError);
    t.expect((await client.list(ConfigMap, { namespace })).items).toHaveLength(stored);
    t.expect(proxy.writes()).toHaveLength(1);
  });

  test("Retry-After is obeyed up to ten times, for writes too, and a bare 5xx is not retried", async (t) => {
    const { proxy, client, namespace } = await proxied(cluster, t);
    const create = () => client.create(ConfigMap, { metadata: { generateName: "a-", namespace } });
    proxy.respond({}, { status: 503, retryAfter: 0 }, { times: 21 });
    await t.expect(create()).rejects.toMatchObject({ code: 503 });
    await create();
    proxy.respond({}, { status: 500 }, { times: 1 });
    await t.expect(create()).rejects.toMatchObject({ code: 500 });
    t.expect(proxy.requests).toHaveLength(23);
  });

  test("a signal ends the wait for a retry", async (t) => {
    const stop = new AbortController();
    const onResponse = () => void setImmediate(() => stop.abort(new Error("stop")));
    const { proxy, client } = await proxied(cluster, t, { clock: new VirtualClock(), onResponse });
    proxy.respond({}, { status: 429, retryAfter: 60 });
    await t.expect(client.request({ path: "/api", signal: stop.signal })).rejects.toThrow("stop");
    t.expect(proxy.requests).toHaveLength(1);
  });

  test.for([{ status: 429, retryAfter: 0 }, { status: 401 }])(
    "beforeSend can stop the retry of a write after $status",
    async (answer, t) => {
      const { proxy, client, put } = await proxied(cluster, t);
      const object = await put("a");
      const refusal = proxy.respond({}, answer, { times: 1 });
      const beforeSend = () => {
        if (refusal.hits > 0) throw new Error("no longer leading");
      };
      await t.expect(client.delete(ConfigMap, object.metadata, { beforeSend })).rejects.toThrow("no longer");
      t.expect(await client.get(ConfigMap, object.metadata)).toEqual(object);
      t.expect(proxy.writes()).toHaveLength(1);
    },
  );

  test("a later page that gets 429 is asked for again, once its delay is over", async (t) => {
    const clock = new VirtualClock();
    const codes: unknown[] = [];
    const onResponse = ({ code }: { code: unknown }) => void codes.push(code);
    const { proxy, client, namespace, put } = await proxied(cluster, t, { clock, onResponse });
    for (const name of "abc") await put(name);
    proxy.respond(laterPage, { status: 429, retryAfter: 5 }, { times: 1 });
    const listing = client.list(ConfigMap, { namespace, pageSize: 2 });
    await t.expect.poll(() => codes).toEqual([200, 429]);
    await clock.advance(4999);
    await client.get(ConfigMap, { name: "absent", namespace });
    await clock.advance(1);
    t.expect(namesOf(await listing)).toEqual(["a", "b", "c"]);
    t.expect(codes).toEqual([200, 429, 404, 200]);
  });

  test("a list whose later pages fail is whole, or an error", async (t) => {
    const { proxy, client, namespace, put } = await proxied(cluster, t);
    for (const name of "abc") await put(name);
    const list = () => client.list(ConfigMap, { namespace, pageSize: 2 });
    const expired = proxy.respond(laterPage, { status: 410 });
    t.expect(namesOf(await list())).toEqual(["a", "b", "c"]);
    t.expect(expired.hits).toBe(2);
    expired.remove();
    proxy.reset(laterPage);
    await t.expect(list()).rejects.toThrow(ConnectionError);
  });

  test("a request and a watch each have a deadline, on a live connection", async (t) => {
    const clock = new VirtualClock();
    const codes: unknown[] = [];
    const onResponse = ({ code }: { code: unknown }) => void codes.push(code);
    const { proxy, client, namespace, put } = await proxied(cluster, t, { clock, onResponse });
    const { resourceVersion } = (await put("a")).metadata;
    proxy.holdWatches();
    const stall = proxy.intercept({ verb: "get" }, () => new Promise(() => {}));
    const events = client.watch(ConfigMap, { namespace, resourceVersion, timeoutSeconds: 300 });
    const outcomes = Promise.allSettled([
      client.request({ path: "/api" }),
      events[Symbol.asyncIterator]().next(),
    ]);
    await t.expect.poll(() => [stall.hits, codes]).toEqual([1, [200]]);
    await clock.advance(310_000);
    t.expect(await outcomes).toMatchObject([
      { reason: { message: t.expect.stringMatching(/No answer .* within 65 s/) } },
      { reason: { message: t.expect.stringMatching(/on time/) } },
    ]);
  });
});
