import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lineSplitter } from "./lines.ts";

test("gives the same lines wherever the chunks are cut, and never an unfinished one", async () => {
  const line = fc.json().map((text) => text.replaceAll("\n", " "));
  const property = fc.property(fc.array(line), fc.array(fc.nat(200)), (lines, cuts) => {
    const text = `${lines.map((each) => `${each}\n`).join("\r\n")}{"unfinished`;
    const edges = [0, ...cuts.toSorted((a, b) => a - b)];
    const chunks = edges.map((start, index) => text.slice(start, edges[index + 1]));
    expect(chunks.flatMap(lineSplitter())).toEqual(lines);
  });
  await fc.assert(property, { seed: 1 });
});
