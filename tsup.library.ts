import { join } from "node:path";
import { defineConfig } from "tsup";
import ts from "typescript";
import { baseCompilerOptions, describeDiagnostic } from "./scripts/checks/compiler.ts";

const ENTRY = "src/index.ts";

/** One declaration file per module, unchecked: `typecheck` checks, and bundling them is far slower. */
function emitDeclarations(): void {
  const { diagnostics } = ts
    .createProgram([ENTRY], {
      ...baseCompilerOptions(join(process.cwd(), "../..")),
      noEmit: false,
      noCheck: true,
      declaration: true,
      emitDeclarationOnly: true,
      rootDir: "src",
      outDir: "dist",
    })
    .emit();
  if (diagnostics.length > 0) throw new Error(diagnostics.map(describeDiagnostic).join("\n"));
}

export default defineConfig({
  entry: [ENTRY],
  format: "esm",
  target: "node22",
  tsconfig: "../../tsconfig.base.json",
  removeNodeProtocol: false,
  clean: true,
  plugins: [{ name: "declarations", buildEnd: emitDeclarations }],
});
