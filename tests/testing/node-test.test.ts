import { join } from "node:path";
import { expect, test } from "vitest";
import { runProgram } from "../support/process.ts";

test("the kit works under node:test, and lets the process end", async () => {
  const { code, stdout } = await runProgram(join(import.meta.dirname, "under-node-test.ts"), []);
  expect(stdout.join("\n")).toMatch(/pass 2\b/);
  expect(code).toBe(0);
});
