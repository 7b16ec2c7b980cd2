import { explore, exploreEdits, formatEditReport, formatReport, type TestCluster } from "@keelson/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { editGallery } from "./edits.ts";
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
    const report = await explore({
      ...options,
      skip: (id) => !exhibit.foundBy.test(id),
      budget: { failures: 1 },
    });
    // A clean run that fails has the id "none".
    expect(report.failures[0]?.perturbation, formatReport(report)).toMatch(exhibit.foundBy);
  });

  test("the mended twin passes a full exploration", async () => {
    const report = await explore({ ...optionsFor(cluster, exhibit), operator: exhibit.mended });
    expect(report.failures, formatReport(report)).toEqual([]);
    expect(report.explored).toContainEqual(expect.stringMatching(exhibit.foundBy));
  });
});

test("a bug that takes two faults is found by no single one, and its pair replays", async () => {
  const exhibit = gallery.find(({ name }) => name === "second-attempt")!;
  const options = { ...optionsFor(cluster, exhibit), operator: exhibit.buggy };
  const skip = (id: string) => !id.startsWith("refuse effect");
  const { failures } = await explore({ ...options, skip });
  const only = 'refuse effect "upload" #1, step 1 + refuse effect "upload" #2, step 1';
  expect(failures.map(({ perturbation }) => perturbation)).toContain(only);
  for (const { perturbation } of failures) expect(perturbation).toContain(" + ");
  expect(await explore({ ...options, only })).toMatchObject({ explored: [only], failures: { length: 1 } });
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

describe.each(editGallery)("$name", ({ options, buggy, mended, foundBy }) => {
  test("the bug is found by its oracle, and the mended twin passes that edit", async () => {
    // One edit at a time, so that the same one fails first in every run.
    const call = { ...options, cluster, concurrency: 1, budget: { failures: 1 } };
    const found = await exploreEdits({ ...call, operator: buggy });
    expect(found.failures, formatEditReport(found)).toMatchObject([{ cause: foundBy }]);
    const report = await exploreEdits({ ...call, operator: mended, only: found.failures[0]?.replay });
    expect(report, formatEditReport(report)).toMatchObject({ failures: [], explored: { length: 1 } });
  });
});

test("a failing edit is shrunk, and replays alone", async () => {
  const { options, buggy } = editGallery.find(({ name }) => name === "unnamed-ports")!;
  const call = { ...options, cluster, operator: buggy, concurrency: 1, exclude: ["spec.ports[]"] };
  const [found] = (await exploreEdits({ ...call, budget: { failures: 1 } })).failures;
  expect(found?.replay).toEqual({ before: { ports: [80] }, after: { ports: [80, 8000] } });
  expect(found?.test).toContain('const after = {"ports":[80,8000]};');
  const replayed = await exploreEdits({ ...call, only: found?.replay });
  expect(replayed.explored).toHaveLength(1);
  expect(replayed.failures).toMatchObject([{ cause: "soundness", replay: found?.replay }]);
});
