import { expect, test } from "vitest";
import { countTests } from "./count-tests.ts";

test.each([
  ["a clean run", 5, 5, 0, 0],
  ["failed tests", 5, 3, 1, 2],
  ["a skipped test", 5, 4, 0, 1],
  ["a crash outside any test", 5, 5, 1, 1],
  ["an empty run", 0, 0, 0, 1],
])("counts %s", (_name, numTotalTests, passed, exitCode, failed) => {
  expect(countTests({ numTotalTests, numPassedTests: passed }, exitCode)).toEqual({ passed, failed });
});
