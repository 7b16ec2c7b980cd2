export { runCli } from "./command-line.ts";
