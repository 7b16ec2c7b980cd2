import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turns } from "./index.ts";

test("work on one key takes turns, after a failure too, and holds up no other key", async () => {
  const turns = new Turns();
  const running = new Map<string, { resolve(value: string): void; reject(error: Error): void }>();
  const take = (key: string, name: string): Promise<string> =>
    turns.take(key, () => new Promise((resolve, reject) => running.set(name, { resolve, reject })));
  const started = (): Promise<string[]> => settle().then(() => [...running.keys()]);

  const [first, second] = [take("a", "first"), take("a", "second"), take("b", "other")];
  expect(await started()).toEqual(["first", "other"]);

  running.get("first")?.reject(new Error("no"));
  await expect(first).rejects.toThrow("no");
  const third = take("a", "third");
  expect(await started()).toEqual(["first", "other", "second"]);

  running.get("second")?.resolve("done");
  expect(await second).toBe("done");
  expect(await started()).toEqual(["first", "other", "second", "third"]);

  running.get("third")?.resolve("done");
  await third;
  expect([turns.isTaken("a"), turns.isTaken("b")]).toEqual([false, true]);
});

test("work holds its key from its first statement", async () => {
  const turns = new Turns();
  const steps: string[] = [];
  let next: Promise<unknown> | undefined;
  await turns.take("a", async () => {
    steps.push(`taken: ${turns.isTaken("a")}`);
    next = turns.take("a", async () => steps.push("next"));
    await settle();
    steps.push("first ends");
  });
  await next;
  expect(steps).toEqual(["taken: true", "first ends", "next"]);
});

test("work that throws at once rejects, and frees its key", async () => {
  const turns = new Turns();
  const turn = turns.take("a", () => {
    throw new Error("no");
  });
  await expect(turn).rejects.toThrow("no");
  expect(turns.isTaken("a")).toBe(false);
});
