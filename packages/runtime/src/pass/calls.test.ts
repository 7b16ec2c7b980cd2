import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Calls } from "./calls.ts";

const failing = () => Promise.reject(new Error("no"));

test("a failure that nobody looked at fails the pass, however early it came", async () => {
  const calls = new Calls();
  void calls.track(failing);
  await setImmediate();
  await expect(calls.settle()).rejects.toThrow("no");
});

test("a failure that the author caught does not", async () => {
  const calls = new Calls();
  try {
    await calls.track(failing);
  } catch {
    await calls.track(failing).catch(() => {});
  }
  await expect(calls.settle()).resolves.toBeUndefined();
});
