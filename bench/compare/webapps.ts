import {
  controllerOf,
  defineKind,
  Deployment,
  getCondition,
  type Kind,
  type KubeObject,
  type ObjectOf,
  PodDisruptionBudget,
  Secret,
  Service,
} from "@keelson/core";
import { times } from "../times.ts";
import { Arena, NAMESPACE } from "./arena.ts";
import { costOf, interleave, type Plan, whenReconciled, WITH_FLOOR } from "./measuring.ts";
import type { PeerName } from "./peers.ts";

interface WebAppObject extends KubeObject {
  spec: { image: string; replicas: number; env: Record<string, string>; resources: object };
  status?: { replicas?: number; release?: { image: string } };
}

const WebApp = defineKind<WebAppObject>({
  apiVersion: "webapp.keelson.dev/v1",
  kind: "WebApp",
  plural: "webapps",
  namespaced: true,
});
const CHILDREN: readonly Kind[] = [Deployment, Service, Secret, PodDisruptionBudget];
const WRITTEN = [WebApp, ...CHILDREN].map(({ plural }) => plural);
/** The server stores `0.5` as `500m`. */
const SPEC = {
  image: "shop:1",
  replicas: 3,
  env: { MODE: "live", REGION: "north" },
  resources: { requests: { cpu: "0.5", memory: "128Mi" } },
};
/** A rollout, as the Deployment controller reports it. The first step and the last change a WebApp's status. */
const ROLLOUT = [0, 1, 2, 3].map((ready) => ({
  observedGeneration: 1,
  replicas: SPEC.replicas,
  updatedReplicas: SPEC.replicas,
  readyReplicas: ready,
  availableReplicas: ready,
}));

const refOf = (index: number): { name: string; namespace: string } => ({
  name: `app-${index}`,
  namespace: NAMESPACE,
});

function watchReason(arena: Arena, count: number, reason: string): Promise<{ done: Promise<void> }> {
  const seen = new Set<string>();
  return arena.watchUntil(
    WebApp,
    (app) => getCondition(app, "Ready")?.reason === reason && seen.add(app.metadata.name).size === count,
  );
}

/** Throws unless each WebApp is ready, and has its four children. */
async function audit({ client }: Arena, count: number): Promise<void> {
  const check = async <K extends Kind>(kind: K, isRight: (object: ObjectOf<K>) => boolean): Promise<void> => {
    const right = (await client.list(kind, { namespace: NAMESPACE })).items.filter(isRight).length;
    if (right !== count) throw new Error(`${right} ${kind.plural} are right, and not ${count}`);
  };
  await check(WebApp, (app) => {
    const isReady = getCondition(app, "Ready")?.status === "True";
    return isReady && app.status?.replicas === SPEC.replicas && app.status.release?.image === SPEC.image;
  });
  for (const kind of CHILDREN) await check(kind, (child) => controllerOf(child)?.kind === WebApp.kind);
  await check(Deployment, ({ metadata, spec }) => {
    const { image, env, resources } = spec?.template.spec?.containers[0] ?? {};
    return (
      metadata.generation === 1 &&
      image === SPEC.image &&
      env?.length === 2 &&
      resources?.requests?.cpu === "500m"
    );
  });
}

async function lifeOf(peer: PeerName, { samples, webapps: count }: Plan): Promise<void> {
  await using arena = await Arena.open({ app: "webapp-operator" });
  await times(count, (index) => arena.client.create(WebApp, { metadata: refOf(index), spec: SPEC }));
  let writes = arena.writes(WRITTEN);
  const note = (work: string, cost: Record<string, number>, ownWrites = 0): void => {
    const before = writes;
    writes = arena.writes(WRITTEN);
    samples.add(`${count.toLocaleString("en")} WebApps: ${work}`, peer, {
      ...cost,
      writes: writes - before - ownWrites,
    });
  };
  {
    const converged = await watchReason(arena, count, "RollingOut");
    await using contestant = await arena.start(peer);
    await contestant.until(converged.done);
    await contestant.whenIdle(500);
    note("converge", await costOf(contestant));

    const before = await contestant.cpuSeconds();
    const rolledOut = await watchReason(arena, count, "Reconciled");
    for (const status of ROLLOUT) {
      const patch = { type: "merge", body: { status } } as const;
      await times(count, (index) =>
        arena.client.patch(Deployment, refOf(index), patch, { subresource: "status" }),
      );
    }
    await contestant.until(rolledOut.done);
    await contestant.whenIdle(500);
    note("status churn", { "CPU s": (await contestant.cpuSeconds()) - before }, count * ROLLOUT.length);
  }
  {
    await using contestant = await arena.start(peer);
    // The floor has no metrics to ask, and must not be taken for idle while it waits for its lists.
    await contestant.until(
      peer === "bare Node" ? contestant.whenIdle(3000) : whenReconciled(contestant, count),
    );
    note("restart", await costOf(contestant));
  }
  await audit(arena, count);
}

/** Each peer makes the children of new WebApps, follows their rollouts, and is restarted over what it made. */
export async function webapps(plan: Plan): Promise<void> {
  for (const peer of interleave(plan.runs, WITH_FLOOR)) await lifeOf(peer, plan);
}
