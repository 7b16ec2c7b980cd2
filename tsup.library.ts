import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/index.ts"],
  format: "esm",
  target: "node22",
  tsconfig: "../../tsconfig.base.json",
  dts: { compilerOptions: { customConditions: [], ignoreDeprecations: "6.0" } },
  removeNodeProtocol: false,
  clean: true,
});
