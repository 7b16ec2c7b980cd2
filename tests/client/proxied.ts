import { type ClientOptions, createClient } from "@keelson/client";
import { ConfigMap } from "@keelson/core";
import { startFaultProxy } from "@keelson/testing";
import type { TestContext } from "vitest";
import type { Cluster } from "../support/cluster.ts";

/** A client behind a proxy of its own, and a fresh namespace that `put` and `remove` change directly. */
export async function proxied(cluster: Cluster, { onTestFinished }: TestContext, options?: ClientOptions) {
  const { ca, token } = cluster.plane.credentials;
  const proxy = await startFaultProxy(cluster.plane);
  const client = createClient({ server: proxy.server, ca, token }, options);
  onTestFinished(async () => {
    client.close();
    await proxy.close();
  });
  const namespace = await cluster.namespace();
  return {
    proxy,
    client,
    namespace,
    put: (name: string) => cluster.admin.create(ConfigMap, { metadata: { name, namespace } }),
    remove: (name: string) => cluster.admin.delete(ConfigMap, { name, namespace }),
  };
}
