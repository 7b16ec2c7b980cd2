import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/main.ts"],
  format: "esm",
  target: "node22",
  tsconfig: "../../tsconfig.base.json",
  noExternal: [/.*/],
  // Lazy imports become chunks that an operator in a pod never loads.
  splitting: true,
  // Names stay, for stack traces. `keepNames` would do that at the cost of a call for every closure made.
  minifySyntax: true,
  minifyWhitespace: true,
  removeNodeProtocol: false,
  clean: true,
  // Bundled CommonJS dependencies call require().
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  esbuildOptions(options) {
    options.conditions = ["@keelson/source"];
  },
});
