import { silentLogger, systemClock } from "@keelson/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { FailureLog } from "./failure-log.ts";
import { Store } from "./store.ts";

function tagsOf(tags: string[]) {
  if (tags.includes("bad")) throw new Error("bad tag");
  return tags;
}

test("an index always agrees with a scan, whenever it was added", async () => {
  const tags = fc.array(fc.constantFrom("x", "y", "", "bad"), { maxLength: 3 });
  const writes = fc.array(fc.tuple(fc.constantFrom("a", "b", "c", "d"), fc.option(tags)), {
    minLength: 10,
    maxLength: 40,
  });
  const property = fc.asyncProperty(writes, fc.nat(9), async (steps, addedAt) => {
    const store = new Store<string[]>(new FailureLog(silentLogger, systemClock));
    for (const [step, [key, object]] of steps.entries()) {
      if (object) store.set(key, object);
      else store.delete(key);
      if (step < addedAt) continue;
      store.addIndex("tag", step === addedAt ? tagsOf : () => ["ignored"]);
      for (const tag of ["x", "y", "", "bad"]) {
        const scanned = [...store.objects.values()].filter(
          (all) => all.includes(tag) && !all.includes("bad"),
        );
        expect(store.byIndex("tag", tag).map(String).sort()).toEqual(scanned.map(String).sort());
      }
    }
  });
  await fc.assert(property, { seed: 1 });
});

test("an unknown index is an error, not an empty answer", () => {
  const store = new Store(new FailureLog(silentLogger, systemClock));
  expect(() => store.byIndex("owner", "x")).toThrow('no index named "owner"');
});
