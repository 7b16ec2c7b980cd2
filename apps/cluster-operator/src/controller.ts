import { defineClusterController } from "@keelson/cluster-actuator";
import { requeueAfter, Secret, toMilliseconds, waiting } from "@keelson/operator";
import { serve, type Services, tearDown } from "./actuation.ts";
import { Cluster } from "./cluster.ts";

export const clusters = defineClusterController({
  for: Cluster,
  owns: [Secret],
  writes: [Cluster],
  deletes: [Cluster],
  actuator: {
    async reconcile(cluster, ctx, services: Services) {
      const { name, resourceVersion, creationTimestamp = "" } = cluster.metadata;
      const { ttl } = cluster.spec;
      const timeLeft = ttl ? Date.parse(creationTimestamp) + toMilliseconds(ttl) - ctx.now() : Infinity;
      if (timeLeft <= 0) {
        // Only the version that was read is deleted, which spares a time to live that has just been extended.
        if ((await ctx.get(Cluster, name))?.metadata.resourceVersion !== resourceVersion)
          return requeueAfter(0);
        await ctx.delete(Cluster, name);
        const message = `Its time to live of ${ttl} is over`;
        ctx.event({ reason: "Expired", message });
        return waiting("Expired", message);
      }
      return serve(cluster, ctx, {
        ...services,
        clusterName: name,
        annotate: (annotations) => ctx.patch(Cluster, name, { metadata: { annotations } }),
        timeLeft,
      });
    },
    delete: tearDown,
  },
});
