import { build } from "esbuild";
import { expect, test } from "vitest";
import { bundleSettings } from "./bundle-settings.ts";
import { withZodNamespace } from "./zod-namespace.ts";

test.each([
  ['import { z } from "zod";', 'import * as z from "zod";'],
  ["// a\r\nimport {z} from 'zod'\r\n", "// a\r\nimport * as z from 'zod'\r\n"],
])("rewrites %j", (source, expected) => {
  expect(withZodNamespace(source)).toBe(expected);
});

test.each([
  'const text = `\nimport { z } from "zod";\n`;',
  `const text = 'import { z } from "zod";';`,
  'import { z } from "zod/v3";',
  'import { z, ZodError } from "zod";',
])("leaves %j alone", (source) => {
  expect(withZodNamespace(source)).toBe(source);
});

test("a bundle has zod's English messages, and not its other languages", async () => {
  const entryPoints = [`${import.meta.dirname}/../../../apps/hello-operator/src/main.ts`];
  const { outputFiles } = await build({
    ...bundleSettings,
    entryPoints,
    bundle: true,
    write: false,
    platform: "node",
    outdir: "unwritten",
    sourcemap: false,
    conditions: ["@keelson/source"],
  });
  const bundle = outputFiles.map(({ text }) => text).join("");
  expect([bundle.includes("Too small"), bundle.includes("Zu klein")]).toEqual([true, false]);
});
