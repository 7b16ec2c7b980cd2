import type { Report } from "@keelson/cluster-actuator";
import {
  getCondition,
  type ObjectOf,
  type ReconcileContext,
  type Result,
  Secret,
  TerminalError,
  waiting,
} from "@keelson/operator";
import type { Cluster, KeelsonCluster } from "./cluster.ts";
import type { Config } from "./config.ts";
import { FOLDER_ANNOTATION, type Machine } from "./machine.ts";

export interface Services {
  machine: Machine;
  config: Config;
}

type EitherKind = typeof Cluster | typeof KeelsonCluster;
type Context = Pick<
  ReconcileContext<EitherKind, typeof Secret>,
  "apply" | "effect" | "saveStatus" | "setCondition"
>;

interface ServeOptions extends Services {
  /** Names and labels the Secret. */
  clusterName: string;
  /** Merge-patches the object's own annotations. */
  annotate: (annotations: Record<string, string>) => Promise<unknown>;
  /** Milliseconds within which the next check must come. */
  timeLeft?: number;
}

const longestLabel = 63;

/** Keeps an object's control plane running, and its kubeconfig in a Secret. */
export async function serve(
  cluster: ObjectOf<EitherKind>,
  ctx: Context,
  { machine, config, clusterName, annotate, timeLeft = Infinity }: ServeOptions,
): Promise<Report<never> | Result> {
  if (clusterName.length > longestLabel) {
    throw new TerminalError(`The name labels the Secret, so give one of at most ${longestLabel} characters`, {
      reason: "InvalidConfiguration",
    });
  }
  const nextCheck = Math.min(config.checkSeconds * 1000, timeLeft);
  const outage = Promise.withResolvers<string>();
  const ensuring = ctx.effect("ensure", ({ signal }) =>
    machine.ensure(cluster, { signal, onOutage: outage.resolve }),
  );
  const trouble = await Promise.race([outage.promise, ensuring.then(() => undefined)]);
  if (trouble && getCondition(cluster, "Ready")?.status === "True") {
    // At once, since a repair can take minutes.
    ctx.setCondition({ type: "Ready", status: false, reason: "NotServing", message: trouble });
    await ctx.saveStatus();
  }
  const access = await ensuring;
  if (access === "deleted") return waiting("Deleting", "It has been deleted");
  if (access === "no room") {
    const message = `The limit of ${config.maxClusters} is reached: delete a Cluster, or raise --max-clusters`;
    return waiting("LimitReached", message, { recheckAfter: nextCheck });
  }
  await annotate({ [FOLDER_ANNOTATION]: access.folder });
  await ctx.apply(Secret, {
    metadata: { name: `${clusterName}-kubeconfig`, labels: { "cluster.x-k8s.io/cluster-name": clusterName } },
    type: "cluster.x-k8s.io/secret",
    stringData: { value: access.kubeconfig },
  });
  return { endpoint: access.endpoint, requeueAfter: nextCheck };
}

export async function tearDown(
  cluster: ObjectOf<EitherKind>,
  ctx: Context,
  { machine }: Services,
): Promise<void> {
  await ctx.effect("remove", ({ signal }) => machine.remove(cluster, signal));
}
