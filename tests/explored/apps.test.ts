import { startTestCluster, type TestCluster } from "@keelson/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findExplorations } from "./catalogue.ts";
import type { Request } from "./exploration.ts";

// main.ts sets this, for `./run explore`.
const request: Request | undefined = process.env.EXPLORE ? JSON.parse(process.env.EXPLORE) : undefined;
const chosen = findExplorations(request?.names ?? []).filter(({ runsInCi }) => request ?? runsInCi > 0);
let cluster: TestCluster;

beforeAll(async () => {
  const apps = [...new Set(chosen.map(({ app }) => app))];
  cluster = await startTestCluster({
    operators: apps.map(({ operator }) => operator),
    crds: apps.flatMap(({ crds = [] }) => crds),
  });
});
afterAll(() => cluster?.stop());

for (const exploration of chosen) {
  const { name, runsInCi } = exploration;
  test(name, request ? { timeout: 0 } : {}, async ({ signal }) => {
    const { report, failures, explored } = await exploration.run({ cluster, signal }, request);
    const replays = failures.map((failure) => `./run explore ${name} ${failure}`);
    const story = [name, report, ...replays].join("\n");
    if (request) process.stdout.write(`\n${story}\n\n`);
    expect(failures.length, request ? "failures, which are listed above" : story).toBe(0);
    // A race may keep a run from the point at which its fault was to strike.
    expect(explored, report).toBeGreaterThanOrEqual(request ? 1 : runsInCi / 2);
  });
}
