import { messageOf, whenAborted } from "@keelson/core";
import { hello } from "./demo/hello.ts";
import { resourceOverride } from "./demo/resource-override.ts";
import { type Demo, Stage } from "./demo/stage.ts";

const demos = new Map<string, Demo>([
  ["hello", hello],
  ["resource-override", resourceOverride],
]);

async function perform(demo: Demo, signal: AbortSignal): Promise<void> {
  const stage = await Stage.open(demo.app, signal);
  try {
    await demo.play(stage);
    if (!process.stdout.isTTY) return;
    stage.say("The operator is still running. Try it yourself:");
    console.log(stage.access);
    await Promise.race([whenAborted(signal), stage.ended]);
  } finally {
    await stage.close();
  }
}

const [name = "hello", ...extra] = process.argv.slice(2);
const interrupt = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort());
try {
  const demo = demos.get(name);
  if (!demo || extra.length > 0) throw new Error(`Usage: ./run demo [${[...demos.keys()].join("|")}]`);
  await perform(demo, interrupt.signal);
} catch (error) {
  if (!interrupt.signal.aborted) console.error(messageOf(error));
  process.exitCode = interrupt.signal.aborted ? 130 : 1;
}
