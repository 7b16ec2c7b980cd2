import { readFileSync, writeFileSync } from "node:fs";

interface Report {
  numTotalTests: number;
  numPassedTests: number;
}

/** A skipped test counts as failed, and so does a run that is empty or fails outside any test. */
export function countTests(report: Report, exitCode: number): { passed: number; failed: number } {
  const passed = report.numPassedTests;
  const broken = exitCode !== 0 || passed === 0;
  return { passed, failed: Math.max(report.numTotalTests - passed, broken ? 1 : 0) };
}

if (process.argv[1] === import.meta.filename) {
  const [report = "", exitCode, output = ""] = process.argv.slice(2);
  const { passed, failed } = countTests(JSON.parse(readFileSync(report, "utf8")), Number(exitCode));
  writeFileSync(output, `${passed} ${failed}\n`);
}
