import { explore, formatReport, type TestCluster } from "@keelson/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { optionsFor } from "./exhibit.ts";
import { gallery, startGalleryCluster } from "./gallery.ts";

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startGalleryCluster();
});
afterAll(() => cluster?.stop());

describe.each(gallery)("$name", (exhibit) => {
  test("the bug is found by its class of perturbation", async () => {
    const options = { ...optionsFor(cluster, exhibit), operator: exhibit.buggy };
    const report = await explore({ ...options, budget: { failures: 1 } });
    expect(report.failures, formatReport(report)).not.toEqual([]);
    for (const { perturbation } of report.failures)
      expect(perturbation, formatReport(report)).toMatch(exhibit.foundBy);
  });

  test("the mended twin passes a full exploration", async () => {
    const report = await explore({ ...optionsFor(cluster, exhibit), operator: exhibit.mended });
    expect(report.failures, formatReport(report)).toEqual([]);
    expect(report.explored).toContainEqual(expect.stringMatching(exhibit.foundBy));
  });
});

test("a failure's replay line reproduces it alone", async () => {
  const exhibit = gallery[0]!;
  const options = { ...optionsFor(cluster, exhibit), operator: exhibit.buggy };
  const found = (await explore({ ...options, seed: 7, budget: { failures: 1 } })).failures[0]!;
  const [, only, seed] = /^only: '(.+)', seed: (\d+)$/.exec(found.replay)!;
  const replayed = await explore({ ...options, only, seed: Number(seed) });
  expect(replayed.explored).toEqual([found.perturbation]);
  expect(replayed.failures).toMatchObject([{ cause: found.cause, differences: found.differences }]);
});
