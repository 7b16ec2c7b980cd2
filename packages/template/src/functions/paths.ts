import { posix } from "node:path";
import { fixed } from "../function.ts";
import type { Family } from "./family.ts";

function clean(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/s, "");
}

/** The `os` forms use slashes on every system, so that a render does not depend on its host. */
export function pathFunctions(): Family {
  const base = fixed(["string"], ([path]) => (path === "" ? "." : posix.basename(path) || "/"));
  const dir = fixed(["string"], ([path]) => clean(path.slice(0, path.lastIndexOf("/") + 1)));
  const cleaned = fixed(["string"], ([path]) => clean(path));
  const isAbs = fixed(["string"], ([path]) => path.startsWith("/"));
  const ext = fixed(["string"], ([path]) =>
    path.lastIndexOf(".") > path.lastIndexOf("/") ? path.slice(path.lastIndexOf(".")) : "",
  );
  return {
    base,
    dir,
    clean: cleaned,
    ext,
    isAbs,
    osBase: base,
    osDir: dir,
    osClean: cleaned,
    osExt: ext,
    osIsAbs: isAbs,
  };
}
