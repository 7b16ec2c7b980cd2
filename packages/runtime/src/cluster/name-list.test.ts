import { type Stored, VirtualClock } from "@keelson/core";
import { expect, test } from "vitest";
import { NameList } from "./name-list.ts";

function missOften(names: NameList): void {
  for (let miss = 0; miss < 64; miss++) names.noteMiss();
}

/** Its list has been asked for, and waits for `answer`. */
function listing() {
  const clock = new VirtualClock();
  const answer = Promise.withResolvers<string[]>();
  const asked = { count: 0 };
  const names = new NameList({
    clock,
    signal: new AbortController().signal,
    async *listPages() {
      asked.count++;
      const items = (await answer.promise).map((name) => ({ metadata: { name } }) as Stored);
      yield { items, resourceVersion: "1" };
    },
  });
  missOften(names);
  return { names, clock, answer, asked };
}

test("it rules out what was neither listed nor noted meanwhile, for a minute", async () => {
  const { names, clock, answer } = listing();
  const verdicts = Promise.all(["listed", "noted", "absent"].map((key) => names.rulesOut(key)));
  names.note("noted");
  answer.resolve(["listed"]);
  expect(await verdicts).toEqual([false, false, true]);
  await clock.advance(60_000);
  expect(await names.rulesOut("absent")).toBe(false);
});

test("a list that is dropped on its way rules out nothing", async () => {
  const { names, answer } = listing();
  const verdict = names.rulesOut("absent");
  names.drop();
  answer.resolve([]);
  expect(await verdict).toBe(false);
});

test.for(["fails", "is too long"])(
  "a list that %s rules out nothing, and is not tried again",
  async (how) => {
    const { names, answer, asked } = listing();
    if (how === "fails") answer.reject(new Error("no"));
    else answer.resolve(Array.from({ length: 2000 }, (_, index) => `${index}`));
    expect(await names.rulesOut("absent")).toBe(false);
    missOften(names);
    expect(asked.count).toBe(1);
  },
);

test("it lets go once too many names have come", async () => {
  const { names, answer } = listing();
  answer.resolve([]);
  for (let index = 0; index < 20_000; index++) names.note(`${index}`);
  expect(await names.rulesOut("absent")).toBe(true);
  names.note("one more");
  expect(await names.rulesOut("absent")).toBe(false);
});
