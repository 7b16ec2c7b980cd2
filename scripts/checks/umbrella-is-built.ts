// Succeeds if dist/ is newer than its sources. npm runs `prepare` twice for a git URL, and once is enough.
import { globSync, statSync } from "node:fs";

const SOURCES = ["packages/*/{src,bin}/**", "package.json", "tsconfig.base.json", "tsup.umbrella.ts"];
// Declarations are written last.
const built = statSync("dist/types", { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (globSync(SOURCES).some((path) => statSync(path).mtimeMs >= built)) process.exitCode = 1;
