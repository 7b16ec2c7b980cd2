import type { Demo, Stage } from "./stage.ts";

const GREETING = `apiVersion: demo.keelson.dev/v1
kind: Greeting
metadata:
  name: world
spec:
  name: World`;

async function showMessage(stage: Stage): Promise<void> {
  await stage.waitFor("configmap/world", "create");
  await stage.waitFor("configmap/world", "jsonpath={.data.message}=Hello, World!");
  await stage.kubectl(["get", "configmap", "world", "-o", "jsonpath={.data.message}"]);
}

export const hello: Demo = {
  app: "hello-operator",
  async play(stage) {
    stage.say("Create a Greeting. The operator gives it a ConfigMap.");
    await stage.kubectl(["apply", "-f", "-"], GREETING);
    await stage.waitFor("greeting/world", "condition=Ready");
    await stage.kubectl(["get", "greetings"]);
    await showMessage(stage);

    stage.say("Damage the ConfigMap.");
    const damage = JSON.stringify({ data: { message: "Damaged" } });
    await stage.kubectl(["patch", "configmap", "world", "-p", damage, "-o", "jsonpath={.data.message}"]);
    stage.say("The operator repairs it.");
    await showMessage(stage);

    stage.say("Delete the ConfigMap. The operator brings it back.");
    await stage.kubectl(["delete", "configmap", "world", "--wait=false"]);
    await showMessage(stage);
  },
};
