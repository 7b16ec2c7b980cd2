import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import ts from "typescript";

/** A package imports only from the rows above its own. Apps sit below the last row. */
const LAYERS = [
  ["core"],
  ["patch", "template", "control-plane"],
  ["workqueue", "client", "informers", "status-updater", "finalizers", "crd"],
  ["runtime", "webhook"],
  ["claim-defaulting", "cluster-actuator"],
  ["operator"],
  ["testing", "cli"],
];
const SCOPE = "@keelson/";
const TEST_FILE = /\.test(?:-d)?\.ts$/;

interface Workspace {
  folder: string;
  layer: number;
  dependencies: Record<string, string>;
}

function layerOf(name: string): number {
  return LAYERS.findIndex((layer) => layer.includes(name));
}

function objectionTo(specifier: string, file: string, from: Workspace): string | undefined {
  if (specifier.startsWith(".")) {
    return join(dirname(file), specifier).startsWith(from.folder + sep) ? undefined : "leaves its package";
  }
  if (!specifier.startsWith(SCOPE)) return undefined;
  const [name = ""] = specifier.slice(SCOPE.length).split("/");
  const layer = layerOf(name);
  if (layer < 0) return "is not in the layer table";
  if (layer >= from.layer) return `is in ${layer === from.layer ? "the same" : "a lower"} layer`;
  return SCOPE + name in from.dependencies ? undefined : "is not a dependency in package.json";
}

function specifierOf(node: ts.Node): ts.Node | undefined {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) return node.argument.literal;
  if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword)
    return node.arguments[0];
  return undefined;
}

function importsOf(node: ts.Node): ts.StringLiteralLike[] {
  const specifier = specifierOf(node);
  const found = specifier && ts.isStringLiteralLike(specifier) ? [specifier] : [];
  node.forEachChild((child) => void found.push(...importsOf(child)));
  return found;
}

function checkImports(root: string, workspace: Workspace): string[] {
  return globSync(`${workspace.folder}/src/**/*.ts`, { cwd: root })
    .filter((file) => !TEST_FILE.test(file))
    .flatMap((file) => {
      const text = readFileSync(join(root, file), "utf8");
      return importsOf(ts.createSourceFile(file, text, ts.ScriptTarget.Latest)).flatMap(
        ({ text: specifier, end }) => {
          const objection = objectionTo(specifier, file, workspace);
          const line = text.slice(0, end).split("\n").length;
          return objection ? [`${file}:${line}: "${specifier}" ${objection}`] : [];
        },
      );
    });
}

/** One line for each breach of the layering in the repository at `root`. */
export function checkLayers(root: string): string[] {
  return globSync("{packages,apps}/*/package.json", { cwd: root })
    .sort()
    .flatMap((manifest) => {
      const folder = dirname(manifest);
      const layer = dirname(folder) === "apps" ? LAYERS.length : layerOf(basename(folder));
      if (layer < 0) return [`${folder}: add it to the layer table in scripts/checks/layers.ts`];
      const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(root, manifest), "utf8"));
      return checkImports(root, { folder, layer, dependencies: { ...dependencies, ...peerDependencies } });
    });
}

if (process.argv[1] === import.meta.filename) {
  const problems = checkLayers(process.cwd());
  console.log([...problems, `${problems.length} layering problems`].join("\n"));
  if (problems.length > 0) process.exitCode = 1;
}
