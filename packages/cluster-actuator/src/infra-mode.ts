import {
  defineKind,
  groupOf,
  isTerminating,
  type Kind,
  type KubeObject,
  resourceOf,
  type Stored,
  waiting,
} from "@keelson/core";
import { isPaused } from "@keelson/runtime";
import type { Endpoint } from "./actuator.ts";
import type { InfraClusterStatus } from "./kinds.ts";
import type { AnyContext, Mode } from "./mode.ts";

const MANAGED_BY = "cluster.x-k8s.io/managed-by";
const PAUSED = "cluster.x-k8s.io/paused";

interface AnyCluster extends KubeObject {
  spec?: { paused?: boolean; controlPlaneEndpoint?: Partial<Endpoint> };
}

/** Cluster API's own `Cluster`, with the fields that the contract reads. */
export const CoreCluster: Kind<AnyCluster> = defineKind<AnyCluster>({
  apiVersion: "cluster.x-k8s.io/v1beta2",
  kind: "Cluster",
  plural: "clusters",
  namespaced: true,
  hasStatus: true,
});

/** The owning Cluster API `Cluster`, by a reference of any version, controlling or not. */
export function ownerNameOf({ metadata }: KubeObject): string | undefined {
  return metadata?.ownerReferences?.find(
    (owner) => owner.kind === CoreCluster.kind && groupOf(owner) === groupOf(CoreCluster),
  )?.name;
}

/** The read is tracked, so a change of the owner, such as unpausing, starts a pass. */
async function readOwner(cluster: Stored, ctx: AnyContext<unknown>): Promise<AnyCluster | undefined> {
  const name = ownerNameOf(cluster);
  return name === undefined ? undefined : ctx.get(CoreCluster, name);
}

function hasEndpoint(cluster: AnyCluster | undefined): boolean {
  const endpoint = cluster?.spec?.controlPlaneEndpoint;
  return Boolean(endpoint?.host && endpoint.port);
}

async function gate(cluster: Stored, ctx: AnyContext): Promise<boolean> {
  const { annotations = {}, labels = {} } = cluster.metadata;
  if (MANAGED_BY in annotations || MANAGED_BY in labels) return false;
  if (ownerNameOf(cluster) === undefined) return isTerminating(cluster);
  const owner = await readOwner(cluster, ctx);
  // An owner that went first must not strand the infrastructure.
  if (!owner && !isTerminating(cluster)) return false;
  const paused = owner?.spec?.paused === true || PAUSED in annotations || isPaused(cluster);
  ctx.setCondition({ type: "Paused", status: paused, reason: paused ? "Paused" : "NotPaused" });
  if (paused) await ctx.saveStatus();
  return !paused;
}

/** Cluster API's own role already covers its infrastructure group. */
function aggregatedRoles(kind: Kind): KubeObject[] {
  const group = groupOf(kind);
  if (group === "infrastructure.cluster.x-k8s.io") return [];
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: {
      name: `cluster-api:${resourceOf(kind)}`,
      labels: { "cluster.x-k8s.io/aggregate-to-manager": "true" },
    },
    rules: [
      {
        apiGroups: [group],
        resources: [kind.plural, `${kind.kind.toLowerCase()}templates`],
        verbs: ["get", "list", "watch", "create", "update", "patch", "delete"],
      },
    ],
  };
  return [role];
}

export function infraMode(kind: Kind): Mode {
  return {
    reads: [CoreCluster],
    writes: [kind],
    manifests: aggregatedRoles(kind),
    gate,
    tearsDown: (cluster) => ownerNameOf(cluster) !== undefined,
    async accept({ endpoint, failureDomains, requeueAfter }, cluster, ctx: AnyContext<InfraClusterStatus>) {
      if (endpoint) {
        // Before status: Cluster API copies the endpoint as soon as it sees `provisioned`.
        const spec = { controlPlaneEndpoint: { host: endpoint.host, port: endpoint.port } };
        await ctx.patch<Kind<AnyCluster>>(kind, cluster.metadata.name, { spec });
      } else if (!hasEndpoint(cluster) && !hasEndpoint(await readOwner(cluster, ctx))) {
        return waiting("WaitingForEndpoint", "Set spec.controlPlaneEndpoint on the Cluster", {
          recheckAfter: requeueAfter,
        });
      }
      if (failureDomains?.length) ctx.status.failureDomains = [...failureDomains];
      else if (failureDomains) delete ctx.status.failureDomains;
      ctx.status.initialization = { provisioned: true };
      return undefined;
    },
  };
}
