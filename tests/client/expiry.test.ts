import { createClient } from "@keelson/client";
import { startControlPlane } from "@keelson/control-plane";
import { ConfigMap } from "@keelson/core";
import { expect, onTestFinished, test } from "vitest";

test("a list whose snapshot expires starts again, and a watch from it throws 410", async () => {
  const apiServerArgs = ["--etcd-compaction-interval=1s", "--watch-cache=false"];
  const plane = await startControlPlane({ controllerManager: false, apiServerArgs });
  onTestFinished(() => plane.stop());
  const admin = createClient({ server: plane.server, ...plane.credentials });
  onTestFinished(() => admin.close());
  const namespace = "default";
  const create = async (name: string) =>
    (await admin.create(ConfigMap, { metadata: { name, namespace } })).metadata.resourceVersion;
  await create("b");
  const resourceVersion = await create("c");

  async function writeAndReadAt(version: string) {
    await admin.create(ConfigMap, { metadata: { generateName: "noise-", namespace: "kube-system" } });
    const path = `/api/v1/namespaces?resourceVersionMatch=Exact&resourceVersion=${version}`;
    return admin.request({ path }).catch((error: unknown) => error);
  }

  // The token function runs before each request, so it can hold the second page back.
  let requests = 0;
  async function token() {
    if (++requests === 2) {
      const later = await create("a");
      await expect.poll(() => writeAndReadAt(later), { interval: 250 }).toMatchObject({ code: 410 });
    }
    return plane.credentials.token;
  }

  const { items } = await admin.as({ token }).list(ConfigMap, { namespace, pageSize: 1 });
  expect(items.map((item) => item.metadata.name)).toEqual(["a", "b", "c"]);
  const events = admin.watch(ConfigMap, { namespace, resourceVersion })[Symbol.asyncIterator]();
  await expect(events.next()).rejects.toMatchObject({ name: "ApiError", code: 410 });
});
