import { join } from "node:path";
import { expect, test } from "vitest";
import { bundleApp } from "../support/bundle.ts";
import { useCluster } from "../support/cluster.ts";
import { installOperator, repository, startProgram } from "../support/process.ts";
import { withWebhookPort } from "../support/webhook.ts";

const cluster = useCluster();
const example = (name: string) => join(repository, "apps/resource-override-operator/examples", name);

test("the built app makes its certificate and overrides the example's pod", async () => {
  const bundle = await bundleApp("resource-override-operator");
  const { manifestFlags, runFlags } = await withWebhookPort();
  const { kubeconfig } = await installOperator(cluster, bundle, manifestFlags);
  await startProgram(bundle, ["run", "--kubeconfig", kubeconfig, ...runFlags]).ready();
  await cluster.kubectl(["apply", "-f", example("cluster.yaml")]);
  await cluster.kubectl(["wait", "--for=condition=Available", "cro/cluster"]);
  await cluster.kubectl(["apply", "-f", example("workload.yaml")]);
  const create = ["create", "--dry-run=server", "-f", "-", "-o", "jsonpath={..requests.cpu}"];
  const pod = { name: "web", image: "web", resources: { limits: { cpu: "2", memory: "512Mi" } } };
  const input = JSON.stringify({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "probe", namespace: "overcommitted" },
    spec: { containers: [pod] },
  });
  // The API server learns of a new registration a moment after it is stored.
  await expect.poll(() => cluster.kubectl(create, { input })).toBe("250m");
});
