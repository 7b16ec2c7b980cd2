import type { BuildOptions, Plugin } from "esbuild";
import { zodNamespace } from "./zod-namespace.ts";

/** How an operator is bundled, by `keelson build` and for Keelson's own apps. */
export const bundleSettings = {
  format: "esm",
  target: "node22",
  // Lazy imports become chunks that an operator in a pod never loads.
  splitting: true,
  // Names stay, for stack traces. `keepNames` would do that at the cost of a call for every closure made.
  minifySyntax: true,
  minifyWhitespace: true,
  plugins: [zodNamespace] as Plugin[],
  // Bundled CommonJS dependencies call require().
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
} as const satisfies BuildOptions;
