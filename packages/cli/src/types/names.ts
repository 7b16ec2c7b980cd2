import type { ServedVersion } from "./served-versions.ts";

/** What a generated module imports, and what compilers refer to in the code that they emit. */
const RESERVED = ["ObjectMeta", "Object", "Promise"];

/** Gives each version a name, such that the name and its `Spec` and `Status` forms are used once. */
export function nameVersions(versions: readonly ServedVersion[]): Map<string, ServedVersion> {
  const byKind = Map.groupBy(versions, ({ description }) => pascalCase(description.kind));
  const taken = new Set(RESERVED);
  const named = new Map<string, ServedVersion>();
  for (const [kind, namesakes] of byKind) {
    const isShared = new Set(namesakes.map(({ group }) => group)).size > 1;
    for (const served of namesakes) {
      const prefix = isShared || RESERVED.includes(kind) ? pascalCase(served.group) : "";
      const wanted = (prefix + kind + (served.isMain ? "" : pascalCase(served.version))).replace(
        /^\d/,
        "_$&",
      );
      let name = wanted;
      for (let count = 2; formsOf(name).some((form) => taken.has(form)); count++) name = `${wanted}_${count}`;
      for (const form of formsOf(name)) taken.add(form);
      named.set(name, served);
    }
  }
  return named;
}

function formsOf(name: string): string[] {
  return [name, `${name}Spec`, `${name}Status`];
}

function pascalCase(name: string): string {
  return name.replaceAll(/(?:^|[.-]+)(\w?)/g, (_, first: string) => first.toUpperCase());
}
