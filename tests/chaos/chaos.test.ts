import { ConfigMap } from "@keelson/core";
import { expect, onTestFinished, test } from "vitest";
import { useCluster } from "../support/cluster.ts";
import { audit } from "./audit.ts";
import { Chaos } from "./chaos.ts";
import { ARCHIVE } from "./operator.ts";

const cluster = useCluster();

test(
  "200 objects on two replicas converge after edits, drift, faults and kills",
  { timeout: 300_000 },
  async () => {
    const { plane, admin } = cluster;
    const lease = { leaseDuration: "5s", renewDeadline: "4s", retryPeriod: "500ms" } as const;
    const chaos = new Chaos({ plane, admin, seed: "1", lease });
    onTestFinished(() => chaos.stop());
    await chaos.start();

    await chaos.round("kill the leader");
    await chaos.round("kill the standby");

    // The audit must be able to fail: with the operator gone, it finds exactly the damage done here.
    await chaos.stop();
    const [victim] = (await admin.list(ConfigMap, { namespace: ARCHIVE })).items;
    const name = victim?.metadata.name ?? "";
    await admin.delete(ConfigMap, { name, namespace: ARCHIVE });
    await admin.create(ConfigMap, { metadata: { name: "stray", namespace: ARCHIVE } });
    expect(await audit(admin)).toEqual([
      expect.stringContaining(`${ARCHIVE}/${name}: message is undefined`),
      `${ARCHIVE}/stray: orphaned`,
    ]);
  },
);
