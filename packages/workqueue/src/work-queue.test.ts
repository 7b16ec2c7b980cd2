import { getEventListeners } from "node:events";
import { ConfigurationError, VirtualClock } from "@keelson/core";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type HeldKey, WorkQueue, type WorkQueueOptions } from "./index.ts";

function setUp(options: WorkQueueOptions = {}) {
  const clock = new VirtualClock();
  const queue = new WorkQueue({ clock, ...options });
  const take = async () => (await queue.take())!;
  const takeAll = async () => {
    const keys: string[] = [];
    while (queue.depth > 0) {
      const held = await take();
      keys.push(held.key);
      held.done();
    }
    return keys;
  };
  /** Starts a worker that finishes each key at once, and gives its growing record. */
  const work = (log: [string, number][] = []) => {
    void (async () => {
      for (let held; (held = await queue.take()); held.done()) log.push([held.key, clock.monotonic()]);
    })();
    return log;
  };
  return { clock, queue, take, takeAll, work };
}

describe("order", () => {
  test("higher priority goes first, then first come; a duplicate can only raise a key", async () => {
    const { queue, takeAll } = setUp();
    queue.add("low", { priority: -1 });
    for (const key of ["a", "b", "c", "a"]) queue.add(key);
    queue.add("high", { priority: 5 });
    queue.add("b", { priority: 5 });
    queue.add("high", { priority: -9 });
    expect(await takeAll()).toEqual(["high", "b", "a", "c", "low"]);
  });

  test("adds made in one go merge and sort, even with a worker idle", async () => {
    const { queue, clock, work } = setUp();
    const log = work();
    queue.add("a");
    queue.add("a");
    queue.add("b", { priority: 1 });
    await clock.advance(0);
    expect(log.map(([key]) => key)).toEqual(["b", "a"]);
  });

  test("under endless urgent work, the oldest key gets every sixteenth turn", async () => {
    const { queue, take } = setUp();
    queue.add("lowest", { priority: -2 });
    queue.add("low", { priority: -1 });
    const turns = [];
    for (let turn = 0; turn < 32; turn++) {
      queue.add("urgent");
      const held = await take();
      turns.push(held.key);
      held.done();
    }
    expect([turns.indexOf("lowest"), turns.indexOf("low")]).toEqual([15, 31]);
  });
});

describe("holding", () => {
  test("a key added while held runs once more, and a second done frees nothing", async () => {
    const { queue, clock, take, work } = setUp();
    queue.add("a");
    const first = await take();
    queue.add("a");
    queue.add("a", { priority: 3 });
    first.done();
    const second = await take();
    expect(second.priority).toBe(3);
    queue.add("a");
    first.done();
    const log = work();
    await clock.advance(10);
    expect(log).toEqual([]);
    second.done();
    await clock.advance(10);
    expect(log).toEqual([["a", 10]]);
  });

  test("hold waits for the holder, overtakes the workers and uses up the entry", async () => {
    const { queue, clock, work } = setUp();
    const first = await queue.hold("a");
    const log = work();
    queue.add("a", { priority: 2 });
    let second: HeldKey | undefined;
    void queue.hold("a").then((held) => (second = held));
    await clock.advance(0);
    expect(second).toBeUndefined();
    first?.done();
    await clock.advance(0);
    expect(second).toMatchObject({ key: "a", priority: 2 });
    second?.done();
    await clock.advance(0);
    expect(log).toEqual([]);
  });

  test("a caller that gives up loses no key, and none leaves a listener behind", async () => {
    const { queue, take } = setUp();
    const stop = new AbortController();
    const served = queue.take(stop.signal);
    queue.add("a");
    const held = await served;
    expect(getEventListeners(stop.signal, "abort")).toEqual([]);
    const waiting = [queue.take(stop.signal), queue.hold("a", stop.signal)];
    queue.add("a");
    held?.done();
    stop.abort();
    expect(await Promise.all([...waiting, queue.take(stop.signal)])).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect((await take()).key).toBe("a");
  });
});

describe("time", () => {
  test("the earliest time wins, and the key runs once", async () => {
    const { queue, clock, work } = setUp();
    const log = work();
    for (const delay of [300, 100, 200]) queue.add("a", { delay });
    queue.add("b", { delay: 500 });
    queue.add("b");
    queue.add("b", { delay: 50 });
    await clock.advance(1000);
    expect(log).toEqual([
      ["b", 0],
      ["a", 100],
    ]);
  });

  test("backoff doubles per key up to its cap, until forgotten", () => {
    const { queue } = setUp({ backoff: { initial: 10, max: 50 } });
    expect([1, 2, 3, 4].map(() => queue.retry("a"))).toEqual([10, 20, 40, 50]);
    expect([queue.retry("a", { maxDelay: 7 }), queue.failures("a"), queue.retry("b")]).toEqual([7, 5, 10]);
    queue.forget("a");
    expect(queue.retry("a")).toBe(10);
  });

  test("remove drops the entry, the backoff and the timer", () => {
    const { queue, clock } = setUp();
    queue.retry("a");
    queue.remove("a");
    expect([queue.delayed, queue.failures("a"), clock.pendingTimers]).toEqual([0, 0, 0]);
  });

  test("100,000 delayed keys share one timer", async () => {
    const { queue, clock, work } = setUp();
    for (let i = 0; i < 100_000; i++) queue.add(`key-${i}`, { delay: 10 - (i % 10) });
    expect(clock.pendingTimers).toBe(1);
    const log = work();
    await clock.advance(10);
    expect([log.length, queue.depth, queue.delayed, queue.held, clock.pendingTimers]).toEqual([
      100_000, 0, 0, 0, 0,
    ]);
  });

  test("the rate limit allows a burst, spans workers and holds, and saves up no more than a burst", async () => {
    const { queue, clock, work } = setUp({ rateLimit: { perSecond: 10, burst: 2 } });
    const log = work(work());
    for (const key of "abcd") queue.add(key);
    await clock.advance(50);
    void queue.hold("held").then(() => log.push(["held", clock.monotonic()]));
    await clock.advance(4950);
    for (const key of "efg") queue.add(key);
    await clock.advance(1000);
    expect(Object.fromEntries(log)).toEqual({
      a: 0,
      b: 0,
      held: 100,
      c: 200,
      d: 300,
      e: 5000,
      f: 5000,
      g: 5100,
    });
  });

  test("the observer hears of due keys, retries and the wait since a key became due", async () => {
    const heard: unknown[] = [];
    const { queue, clock, takeAll } = setUp({
      observer: {
        added: () => heard.push("added"),
        retried: () => heard.push("retried"),
        taken: (ms) => heard.push(ms),
      },
    });
    queue.add("a");
    queue.add("a");
    queue.retry("b");
    await clock.advance(30);
    await takeAll();
    expect(heard).toEqual(["added", "retried", "added", 30, 25]);
  });
});

test("drain releases waiters, drops the backlog and waits for held keys", async () => {
  const { queue, clock, take } = setUp({ rateLimit: { perSecond: 1 } });
  for (const key of "ab") queue.add(key);
  queue.add("c", { delay: 5000 });
  const held = await take();
  const waiting = [queue.take(), queue.hold("a")];
  let drained = false;
  void queue.drain().then(() => (drained = true));
  queue.add("d");
  queue.retry("a");
  expect(await Promise.all([...waiting, queue.take()])).toEqual([undefined, undefined, undefined]);
  await clock.advance(0);
  expect([drained, queue.depth, queue.delayed, clock.pendingTimers]).toEqual([false, 0, 0, 0]);
  held.done();
  await clock.advance(0);
  expect(drained).toBe(true);
  await new WorkQueue().drain();
});

test("numbers that would corrupt the order are refused", () => {
  const { queue } = setUp();
  for (const options of [{ delay: NaN }, { delay: Infinity }, { priority: NaN }]) {
    expect(() => queue.add("a", options)).toThrow(ConfigurationError);
  }
  for (const rateLimit of [{ perSecond: 0 }, { perSecond: NaN }, { perSecond: 1, burst: 0 }]) {
    expect(() => new WorkQueue({ rateLimit })).toThrow(ConfigurationError);
  }
  expect(queue.depth + queue.delayed).toBe(0);
});

describe("properties", () => {
  test("any sequence of calls agrees with a plain map of keys", async () => {
    const step = fc.record({
      action: fc.constantFrom("add", "add", "add", "take", "done", "remove", "hold", "advance"),
      key: fc.constantFrom(..."abcdefghij".split("")),
      priority: fc.integer({ min: -1, max: 2 }),
      delay: fc.oneof(fc.constant(0), fc.integer({ min: 1, max: 40 })),
    });
    const property = fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 120 }), async (steps) => {
      const { queue, clock, take, takeAll } = setUp();
      const model = new Map<string, { priority: number; dueAt: number }>();
      const held = new Map<string, HeldKey>();
      const due = () => [...model].filter(([, { dueAt }]) => dueAt <= clock.monotonic()).map(([key]) => key);
      const record = (taken: HeldKey) => {
        expect(taken.priority).toBe(model.get(taken.key)?.priority ?? 0);
        model.delete(taken.key);
        held.set(taken.key, taken);
      };
      for (const { action, key, priority, delay } of steps) {
        const free = due().filter((candidate) => !held.has(candidate));
        if (action === "add") {
          queue.add(key, { priority, delay });
          const old = model.get(key) ?? { priority, dueAt: Infinity };
          model.set(key, {
            priority: Math.max(old.priority, priority),
            dueAt: Math.min(old.dueAt, clock.monotonic() + delay),
          });
        } else if (action === "take" && free.length > 0) {
          const taken = await take();
          expect(free).toContain(taken.key);
          record(taken);
        } else if (action === "hold" && !held.has(key)) record((await queue.hold(key))!);
        else if (action === "done") {
          held.get(key)?.done();
          held.delete(key);
        } else if (action === "remove") {
          queue.remove(key);
          model.delete(key);
        } else if (action === "advance") await clock.advance(delay);
        expect([queue.depth, queue.delayed, queue.held]).toEqual([
          due().length,
          model.size - due().length,
          held.size,
        ]);
      }
      for (const { done } of held.values()) done();
      await clock.advance(40);
      const rest = await takeAll();
      expect(rest.toSorted()).toEqual([...model.keys()].toSorted());
      expect(clock.pendingTimers).toBe(0);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("each delayed key comes at exactly its earliest time, whatever was removed", async () => {
    const call = fc.tuple(fc.nat(60), fc.option(fc.integer({ min: 1, max: 50 })));
    const property = fc.asyncProperty(fc.array(call, { minLength: 50, maxLength: 200 }), async (calls) => {
      const { queue, clock, work } = setUp();
      const expected = new Map<string, number>();
      for (const [number, delay] of calls) {
        const key = String(number);
        if (delay === null) {
          queue.remove(key);
          expected.delete(key);
        } else {
          queue.add(key, { delay });
          expected.set(key, Math.min(delay, expected.get(key) ?? Infinity));
        }
      }
      const log = work();
      await clock.advance(50);
      expect(log).toHaveLength(expected.size);
      expect(new Map(log)).toEqual(expected);
    });
    await fc.assert(property, { seed: 2, numRuns: 60 });
  });

  test("no window of time holds more hand-outs than the rate limit allows", async () => {
    const gaps = fc.array(fc.oneof(fc.constant(0), fc.nat(400)), { minLength: 10, maxLength: 30 });
    const property = fc.asyncProperty(
      fc.integer({ min: 1, max: 30 }),
      fc.integer({ min: 1, max: 5 }),
      gaps,
      async (perSecond, burst, waits) => {
        const { queue, clock, work } = setUp({ rateLimit: { perSecond, burst } });
        const log = work(work());
        for (const [i, wait] of waits.entries()) {
          queue.add(String(i));
          await clock.advance(wait);
        }
        await clock.advance((waits.length * 1000) / perSecond);
        expect(log).toHaveLength(waits.length);
        const excess = log.flatMap(([, from], i) =>
          log.slice(i).map(([, to], n) => n + 1 - ((to - from) * perSecond) / 1000),
        );
        expect(Math.max(...excess)).toBeLessThanOrEqual(burst + 1e-6);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });
});
