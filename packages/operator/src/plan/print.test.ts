import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { formatPlan } from "./print.ts";

test("new permissions take one line for each resource", () => {
  const permissions = ['"get" on jobs.batch', '"get" on pods', '"create" on jobs.batch'];
  const text = formatPlan({ objects: 0, changes: [], unknown: [], crds: [], permissions }, process.stdout);
  expect(stripVTControlCharacters(text)).toContain(
    '+ The manifests grant\n    "get", "create" on jobs.batch\n    "get" on pods\n',
  );
});
