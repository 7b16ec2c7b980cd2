import { join } from "node:path";
import { defineConfig } from "vitest/config";

/** For main.ts, which makes the namespaces that these tests need. `--mode=measure` runs the benchmarks. */
export default defineConfig(({ mode }) => ({
  root: join(import.meta.dirname, "../.."),
  ssr: { resolve: { conditions: ["@keelson/source"] } },
  test: {
    name: "pods",
    include: [mode === "measure" ? "bench/pods/*.ts" : "tests/pods/*.test.ts"],
    maxWorkers: 3,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 150_000, interval: 200 } },
  },
}));
