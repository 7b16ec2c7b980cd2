import { createClient } from "@keelson/client";
import { startControlPlane } from "@keelson/control-plane";
import { type Client, ConfigMap, Namespace, VirtualClock } from "@keelson/core";
import { Informer, type InformerOptions } from "@keelson/informers";
import type { Answer, ProxiedRequest } from "@keelson/testing";
import { describe, test, type TestContext } from "vitest";
import { proxied } from "../client/proxied.ts";
import { useCluster } from "../support/cluster.ts";
import { Tap } from "./tap.ts";

const cluster = useCluster();
const laterPage = ({ query }: ProxiedRequest) => query.continue !== undefined;

/** The namespace holds a, b and c, which take two pages. */
async function setUp(t: TestContext) {
  const behind = await proxied(cluster, t);
  const { proxy, client, namespace, put } = behind;
  for (const name of "abc") await put(name);
  const paged: InformerOptions["client"] = {
    listPages: (kind, options) => client.listPages(kind, { ...options, pageSize: options?.pageSize ?? 2 }),
    watch: (kind, options) => client.watch(kind, options),
  };

  function start(options: Partial<InformerOptions<typeof ConfigMap>> = {}) {
    const informer = new Informer({ client: paged, kind: ConfigMap, namespace, ...options });
    const heard: string[] = [];
    const errors: unknown[] = [];
    informer.subscribe({
      onEvent: ({ type, object }) => heard.push(`${type} ${object.metadata.name}`),
      onListed: () => heard.push("listed"),
      onError: (error) => errors.push(error),
    });
    const stop = new AbortController();
    const running = informer.run(stop.signal);
    t.onTestFinished(() => {
      stop.abort();
      return running;
    });
    return { informer, heard, errors };
  }

  const watches = () => proxy.requests.filter(({ verb }) => verb === "watch");

  /** Returns once an event has shown that the watch works, with nothing heard. */
  async function following(options?: Parameters<typeof start>[0]) {
    const started = start(options);
    await started.informer.whenSynced();
    await put("d");
    await t.expect.poll(() => started.informer.size).toBe(4);
    started.heard.length = 0;
    return started;
  }
  return { ...behind, start, following, watches };
}

const FIRST_LIST = ["created a", "created b", "created c", "listed"];

describe.concurrent("a first list that may come from the server's cache", () => {
  async function fromCache(t: TestContext) {
    const scene = await setUp(t);
    const { client, namespace, proxy } = scene;
    const cached = () => client.list(ConfigMap, { namespace, resourceVersion: "0" });
    await t.expect.poll(async () => (await cached()).items).toHaveLength(3);
    const { resourceVersion } = await cached();
    const before = proxy.requests.length;
    const lists = () =>
      proxy.requests
        .slice(before)
        .filter((request) => request.verb === "list" && !laterPage(request))
        .map(({ query }) => (query.fieldSelector ? "probe" : query.resourceVersion ? "cached" : "current"));
    return { ...scene, resourceVersion, lists };
  }

  test("does if that is recent enough, and later lists never do", async (t) => {
    const { following, resourceVersion, lists } = await fromCache(t);
    const { informer } = await following({ notOlderThan: resourceVersion });
    t.expect(lists()).toEqual(["probe", "cached"]);
    await informer.relist();
    t.expect(lists()).toEqual(["probe", "cached", "current"]);
  });

  test.for(["99999999999", "no number"])("does not if that has not reached %s", async (notOlderThan, t) => {
    const { start, lists } = await fromCache(t);
    const { informer, heard, errors } = start({ notOlderThan });
    await informer.whenSynced();
    t.expect([lists(), heard, errors]).toEqual([["probe", "current"], FIRST_LIST, []]);
  });

  test("gives way to the usual list if it fails", async (t) => {
    const { start, proxy, resourceVersion, lists } = await fromCache(t);
    proxy.respond(({ query }) => query.resourceVersion === "0" && !query.fieldSelector, { status: 504 });
    const { informer, heard, errors } = start({ notOlderThan: resourceVersion });
    await informer.whenSynced();
    t.expect([lists(), heard, errors]).toEqual([["probe", "cached", "current"], FIRST_LIST, []]);
  });
});

describe.concurrent("recovery", () => {
  test("a silent connection is replaced, and the missed change reported", async (t) => {
    const { proxy, put, following, watches } = await setUp(t);
    const { heard } = await following();
    proxy.goSilent();
    await put("missed");
    await t.expect.poll(() => heard).toEqual(["created missed"]);
    t.expect(watches()).toHaveLength(2);
  });

  test("a watch that is silent on a live connection is replaced at its deadline", async (t) => {
    const clock = new VirtualClock();
    const { proxy, put, following, watches } = await setUp(t);
    const { heard } = await following({ clock });
    const hold = proxy.holdWatches((request) => request === watches()[0]);
    await put("missed");
    await t.expect.poll(() => hold.hits).toBeGreaterThan(0);
    t.expect(heard).toEqual([]);
    await clock.advance(100_000);
    await t.expect.poll(() => heard).toEqual(["created missed"]);
  });

  test("150 informers on one client all follow, before and after an outage", async (t) => {
    const { proxy, client, put, start, watches } = await setUp(t);
    const all = Array.from({ length: 150 }, () => start({ client }));
    const sizes = () => [...new Set(all.map(({ informer }) => informer.size))];
    await t.expect
      .poll(() => watches().filter(({ status }) => status === 200).length)
      .toBeGreaterThanOrEqual(150);
    await put("d");
    await t.expect.poll(sizes).toEqual([4]);
    const outage = proxy.refuseConnections();
    await put("e");
    await t.expect.poll(() => all.every(({ errors }) => errors.length > 0)).toBe(true);
    outage.remove();
    await t.expect.poll(sizes).toEqual([5]);
  });

  test.for([
    { pages: "every page", match: { verb: "list" } as const },
    { pages: "a later page", match: laterPage },
  ])("while $pages is reset, at the start and after a 410, nothing is reported", async ({ match }, t) => {
    const { proxy, put, remove, start } = await setUp(t);
    const atStart = proxy.reset(match);
    const { informer, heard, errors } = start();
    await t.expect.poll(() => errors.length).toBeGreaterThanOrEqual(2);
    t.expect([informer.hasSynced, informer.size, heard]).toEqual([false, 0, []]);
    const hold = proxy.holdWatches();
    atStart.remove();
    await t.expect.poll(() => proxy.requests.some(({ verb }) => verb === "watch")).toBe(true);
    t.expect(heard.splice(0)).toEqual(FIRST_LIST);

    const later = proxy.reset(match);
    await remove("a");
    await put("d");
    proxy.respond({ verb: "watch" }, { watch: "error", status: 410 }, { times: 1 });
    proxy.cutWatches();
    hold.remove();
    // The client tries each page four times.
    await t.expect.poll(() => later.hits).toBeGreaterThan(4);
    t.expect([informer.size, heard]).toEqual([3, []]);
    later.remove();
    await t.expect.poll(() => heard).toEqual(["deleted a", "created d", "listed"]);
  });

  test("a later page that gets 429 is asked for again, and the list goes on", async (t) => {
    const { proxy, start } = await setUp(t);
    proxy.respond(laterPage, { status: 429, retryAfter: 1 }, { times: 1 });
    const { heard, errors } = start();
    await t.expect.poll(() => heard).toEqual(FIRST_LIST);
    t.expect(errors).toEqual([]);
    t.expect(proxy.requests.slice(0, 3).map(({ status }) => status)).toEqual([200, 429, 200]);
  });

  test("after an expired token the list starts again, and in the end does without pages", async (t) => {
    const { proxy, put, remove, start } = await setUp(t);
    proxy.intercept(laterPage, () => Promise.all([remove("a"), put("d")]), { times: 1 });
    const expired = proxy.respond(laterPage, { status: 410 });
    const { heard } = start();
    await t.expect.poll(() => heard).toEqual(["created b", "created c", "created d", "listed"]);
    t.expect(expired.hits).toBe(2);
  });

  test.for<Answer>([{ watch: "empty" }, { watch: "error", status: 500 }, { watch: "error", status: 410 }])(
    "watches answered with %j cost a request a second at most",
    async (answer, t) => {
      const { proxy, client, put, start } = await setUp(t);
      const fault = proxy.respond({ verb: "watch" }, answer);
      const clock = new VirtualClock();
      const { informer, errors } = start({ client, clock });
      // Time moves only during a pause, which is one timer: a watch has two, and a list none.
      for (let attempt = 1; attempt <= 8; attempt++) {
        await t.expect.poll(() => errors.length).toBeGreaterThanOrEqual(attempt);
        while (clock.pendingTimers === 1) await clock.advance(250);
      }
      t.expect(proxy.requests.length).toBeLessThanOrEqual(2 + clock.monotonic() / 1000);
      fault.remove();
      await put("d");
      await t.expect.poll(() => clock.advance(250).then(() => informer.size)).toBe(4);
    },
  );

  test("a retry delay too long for the client is kept by the informer", async (t) => {
    const clock = new VirtualClock();
    const { proxy, client, start } = await setUp(t);
    const tap = new Tap(client);
    proxy.respond({}, { status: 429, retryAfter: 120 }, { times: 1 });
    const { heard, errors } = start({ client: tap.client, clock });
    await t.expect.poll(() => errors).toMatchObject([{ code: 429 }]);
    await clock.advance(119_000);
    t.expect(tap.lists).toHaveLength(1);
    await clock.advance(1000);
    await t.expect.poll(() => heard).toEqual(FIRST_LIST);
  });

  test("a quiet watch after a broken one costs one small page, and no new list", async (t) => {
    const { proxy, put, following } = await setUp(t);
    const checks = () => proxy.requests.filter(({ query }) => query.limit === "1");
    const { heard } = await following();
    proxy.cutWatches();
    await t.expect.poll(checks).toMatchObject([{ status: 200 }]);
    await put("e");
    await t.expect.poll(() => heard).toEqual(["created e"]);
  });

  test.for<Answer>([{ status: 403 }, { watch: "empty" }, { watch: "error", status: 500 }])(
    "while watches are answered with %j, lists bring the changes",
    async (answer, t) => {
      const { proxy, put, remove, start } = await setUp(t);
      proxy.respond({ verb: "watch" }, answer);
      const { informer } = start();
      await informer.whenSynced();
      await Promise.all([put("d"), remove("a")]);
      await t.expect
        .poll(() => informer.list().map(({ metadata }) => metadata.name))
        .toEqual(["b", "c", "d"]);
    },
  );
});

test("when the server comes back with another history, the informer lists again", async (t) => {
  // A second cluster is what a restore from a backup looks like.
  await using restored = await startControlPlane({ controllerManager: false });
  const other = createClient({ server: restored.server, ...restored.credentials });
  t.onTestFinished(() => other.close());
  const versionOf = async (client: Client) => {
    const metadata = { generateName: "x", namespace: "default" };
    return Number((await client.create(ConfigMap, { metadata })).metadata.resourceVersion);
  };

  for (const when of ["behind ours, and no request failed", "past ours, after an outage"]) {
    const isBehind = when.startsWith("behind");
    const { proxy, client, namespace, following } = await setUp(t);
    await other.create(Namespace, { metadata: { name: namespace } });
    await other.create(ConfigMap, { metadata: { name: "old", namespace } });
    const [ahead, behind] = isBehind ? [cluster.admin, other] : [other, cluster.admin];
    for (const goal = (await versionOf(behind)) + 100; (await versionOf(ahead)) < goal;);

    let current = client;
    const { heard, errors } = await following({
      client: {
        listPages: (kind, options) => current.listPages(kind, options),
        watch: (kind, options) => current.watch(kind, options),
      },
    });
    if (isBehind) {
      current = other;
      proxy.cutWatches();
    } else {
      proxy.refuseConnections();
      await t.expect.poll(() => errors.length).toBeGreaterThan(0);
      current = other;
    }
    await t.expect
      .poll(() => heard, { message: when })
      .toEqual(["deleted a", "deleted b", "deleted c", "deleted d", "created old", "listed"]);
  }
});
