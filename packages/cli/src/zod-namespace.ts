import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";

/** Only before the first backtick, so never inside a template. */
const NAMED_IMPORT = /^([^`]*?(?:^|\n)import )\{ ?z ?\}(?= from ["']zod["'])/;

/** The same program, in a form in which esbuild can see which parts of zod it uses. */
export function withZodNamespace(source: string): string {
  return source.replace(NAMED_IMPORT, "$1* as z");
}

/** `import { z } from "zod"` would bundle all of zod, its 50 locales too: half of a small operator. */
export const zodNamespace: Plugin = {
  name: "zod-namespace",
  setup(build) {
    build.onLoad({ filter: /\.m?[jt]s$/, namespace: "file" }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      const contents = withZodNamespace(source);
      return contents === source ? undefined : { contents, loader: "default" };
    });
  },
};
