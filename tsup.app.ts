import { defineConfig } from "tsup";
import { bundleSettings } from "./packages/cli/src/bundle-settings.ts";

export default defineConfig({
  ...bundleSettings,
  entry: ["src/main.ts"],
  tsconfig: "../../tsconfig.base.json",
  noExternal: [/.*/],
  removeNodeProtocol: false,
  clean: true,
  esbuildOptions(options) {
    options.conditions = ["@keelson/source"];
  },
});
