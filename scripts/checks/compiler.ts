import { join } from "node:path";
import ts from "typescript";

export function baseCompilerOptions(root: string): ts.CompilerOptions {
  const { config } = ts.readConfigFile(join(root, "tsconfig.base.json"), (path) => ts.sys.readFile(path));
  return ts.convertCompilerOptionsFromJson(config.compilerOptions, root).options;
}

export function lineOf({ file, start = 0 }: ts.Diagnostic): number {
  return (file?.getLineAndCharacterOfPosition(start).line ?? 0) + 1;
}

export function textOf({ messageText }: ts.Diagnostic): string {
  return ts.flattenDiagnosticMessageText(messageText, "\n");
}

export function describeDiagnostic(diagnostic: ts.Diagnostic): string {
  const place = diagnostic.file ? `${diagnostic.file.fileName}:${lineOf(diagnostic)}: ` : "";
  return place + textOf(diagnostic);
}
