import { resolve } from "node:path";

/**
 * Reports now, and after each change to `entry` or a file of the project that it imports, whether they all parse.
 * Prints the errors. Gives the function that ends the reports.
 */
export async function watchSource(entry: string, report: (parses: boolean) => void): Promise<() => void> {
  const { context } = await import("esbuild");
  let watching = true;
  // The bundle is thrown away: Node runs the source, so that stack traces point into it.
  const watcher = await context({
    entryPoints: [resolve(entry)],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    write: false,
    // As Node does, keeps imports that look unused.
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
    plugins: [
      {
        name: "report",
        setup: (build) => build.onEnd(({ errors }) => void (watching && report(errors.length === 0))),
      },
    ],
  });
  await watcher.watch();
  return () => {
    watching = false;
    // Not awaited: Ctrl-C also ends esbuild's process, which then never answers.
    void watcher.dispose();
  };
}
