import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Demo, Stage } from "./stage.ts";

const APP = "patch-operator";
const SHOP = "--namespace=shop";

async function example(name: string): Promise<string> {
  return (await readFile(join(import.meta.dirname, "../../apps", APP, "examples", name), "utf8")).trimEnd();
}

async function showTarget(stage: Stage, expected: string): Promise<void> {
  await stage.waitFor("configmap/web", `jsonpath={.data.ca}=${expected}`, SHOP);
  await stage.kubectl(["get", SHOP, "configmap/web", "-o", "jsonpath={.data}"]);
}

function setCa(stage: Stage, name: string, ca: string): Promise<void> {
  return stage.kubectl(["patch", SHOP, `configmap/${name}`, "-p", JSON.stringify({ data: { ca } })]);
}

export const patch: Demo = {
  app: APP,
  async play(stage) {
    stage.say("A shop has two ConfigMaps, ca and web, and an account that may patch them.");
    await stage.kubectl(["apply", "-f", "-"], await example("shop.yaml"));

    stage.say("Preview a Patch that copies a value from ca to web. Nothing is written.");
    await stage.app(["preview", "-f", "-"], await example("share-ca.yaml"));

    stage.say("Apply it.");
    await stage.kubectl(["apply", "-f", "-"], await example("share-ca.yaml"));
    await showTarget(stage, "first");

    stage.say("Change the source. The target follows.");
    await setCa(stage, "ca", "second");
    await showTarget(stage, "second");

    stage.say("Damage the target. The operator patches it again.");
    await setCa(stage, "web", "damaged");
    await showTarget(stage, "second");
  },
};
