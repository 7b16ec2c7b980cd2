import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Demo } from "./stage.ts";

const APP = "resource-override-operator";
const COLUMNS = [
  "CPU-REQUEST:.spec.containers[0].resources.requests.cpu",
  "CPU-LIMIT:.spec.containers[0].resources.limits.cpu",
  "MEMORY-REQUEST:.spec.containers[0].resources.requests.memory",
  "MEMORY-LIMIT:.spec.containers[0].resources.limits.memory",
];

async function example(name: string): Promise<string> {
  return (await readFile(join(import.meta.dirname, "../../apps", APP, "examples", name), "utf8")).trimEnd();
}

export const resourceOverride: Demo = {
  app: APP,
  async play(stage) {
    stage.say("Set the cluster's overcommit. The operator registers its pod webhook.");
    await stage.kubectl(["apply", "-f", "-"], await example("cluster.yaml"));
    await stage.waitFor("cro/cluster", "condition=Available");
    await stage.kubectl(["get", "cro"]);

    stage.say("Create a pod in a namespace that has opted in.");
    await stage.kubectl(["apply", "-f", "-"], await example("workload.yaml"));
    const pod = ["--namespace=overcommitted", "pod/web"];
    await stage.kubectl(["get", ...pod, "-o", `custom-columns=${COLUMNS.join(",")}`]);
    const isOverridden = "--for=jsonpath={.spec.containers[0].resources.requests.cpu}=250m";
    await stage.kubectl(["wait", ...pod, isOverridden, "--timeout=0"]);
  },
};
