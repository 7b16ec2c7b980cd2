import { ConfigMap, Deployment, getCondition, Job, Secret } from "@keelson/core";
import type { ExploreEditsOptions, ExploreOptions, Step } from "@keelson/testing";
import { expect } from "vitest";
import { HTTPRoute } from "../../../apps/webapp-operator/src/children.ts";
import { operator } from "../../../apps/webapp-operator/src/operator.ts";
import { WebApp } from "../../../apps/webapp-operator/src/resource.ts";
import { crdOf } from "../../webapp/optional-kinds.ts";
import { edits, type ExploredApp, faults } from "../exploration.ts";

const JOB_TIME = "2026-01-01T00:00:00Z";
const features = { metrics: { port: 9090 }, route: { host: "shop.test", gateway: { name: "public" } } };

function release(version: number, rest: object = {}): Step {
  const spec = {
    image: `shop:${version}`,
    configMaps: ["settings"],
    migrate: { command: ["migrate"] },
    ...rest,
  };
  return ({ client, namespace }) =>
    client.apply(WebApp, { metadata: { namespace, name: "shop" }, spec }, { fieldManager: "user" });
}

function configure(colour: string): Step {
  return ({ client, namespace }) =>
    client.apply(
      ConfigMap,
      { metadata: { namespace, name: "settings" }, data: { colour } },
      { fieldManager: "user" },
    );
}

/** A release goes out, the next one's migration fails while the Deployment is lost, and a third succeeds. */
function webappScenario(): ExploreOptions {
  return {
    operator,
    async before(t) {
      t.simulateWorkloads({ kinds: [Deployment] });
      await configure("red")(t);
    },
    steps: [
      release(1, features),
      finish(1, "succeed"),
      release(2, { replicas: 3 }),
      finish(2, "fail"),
      ({ client, namespace }) => client.delete(Deployment, { namespace, name: "shop" }),
      configure("blue"),
      release(3),
      finish(3, "succeed"),
    ],
    invariants: {
      "the recorded release runs, at the wanted size, and never the one whose migration failed": async ({
        client,
        namespace,
      }) => {
        const app = await client.get(WebApp, { namespace, name: "shop" });
        const deployment = await client.get(Deployment, { namespace, name: "shop" });
        const image = deployment?.spec?.template.spec?.containers[0]?.image;
        expect(image).not.toBe("shop:2");
        expect(image).toBe(app?.status?.release?.image);
        expect(deployment?.spec?.replicas).toBe(image && app?.spec.replicas);
        expect(getCondition(app, "Ready")?.status).toBe(image === app?.spec.image ? "True" : "False");
      },
    },
  };
}

/** With every feature on, a release waits for its ConfigMap, a running migration holds up the next, and the WebApp goes. */
function waitingScenario(): ExploreOptions {
  const rest = { ...features, autoscale: { min: 1, max: 3 } };
  return {
    operator,
    before: (t) => t.simulateWorkloads({ kinds: [Deployment] }),
    steps: [
      release(1, rest),
      configure("red"),
      begin(1),
      release(2, rest),
      finish(1, "succeed"),
      finish(2, "succeed"),
      ({ client, namespace }) => client.delete(WebApp, { namespace, name: "shop" }),
    ],
  };
}

/** Gives the migration to this version a running pod. */
function begin(version: number): Step {
  return reportJob(version, { active: 1, ready: 1 });
}

/** Ends the migration to this version, and no later one. */
function finish(version: number, outcome: "succeed" | "fail"): Step {
  const types = outcome === "succeed" ? ["SuccessCriteriaMet", "Complete"] : ["FailureTarget", "Failed"];
  const conditions = types.map((type) => ({ type, status: "True", reason: type }));
  return reportJob(version, {
    active: 0,
    ready: 0,
    conditions,
    ...(outcome === "succeed" && { completionTime: JOB_TIME }),
  });
}

function reportJob(version: number, status: object): Step {
  return async ({ client, namespace }) => {
    const ref = { namespace, name: "shop-migrate" };
    const job = await client.get(Job, ref);
    expect(job?.spec?.template.spec?.containers[0]?.image).toBe(`shop:${version}`);
    const body = { status: { startTime: JOB_TIME, ...status } };
    await client.patch(Job, ref, { type: "merge", body }, { subresource: "status" });
  };
}

/** Every feature is on, and pods start and migrations succeed at once. */
function fullSample(): ExploreEditsOptions<typeof WebApp> {
  return {
    operator,
    kind: WebApp,
    from: {
      spec: {
        image: "shop:1",
        env: { MODE: "live" },
        configMaps: ["settings"],
        migrate: { command: ["migrate"] },
        autoscale: { min: 1, max: 3 },
        ...features,
      },
    },
    async before(t) {
      t.simulateWorkloads({ kinds: [Deployment, Job] });
      await configure("red")(t);
      await t.client.create(Secret, { metadata: { namespace: t.namespace, name: "tls" } });
    },
    values: { "spec.secrets[]": ["tls", "absent", "sample-password"] },
  };
}

export const webappApp: ExploredApp = {
  operator,
  // ServiceMonitor stays uninstalled.
  crds: [crdOf(HTTPRoute)],
  explorations: {
    faults: faults(webappScenario, [
      // A status that lags must not repeat a migration.
      "old-view webapps.webapp.keelson.dev, steps 8-8",
      "edit-metadata Deployment shop, step 3",
    ]),
    "faults-while-waiting": faults(waitingScenario, [
      // A Job that is left to run must be adopted.
      "restore step 3",
    ]),
    "edits-with-all-on": edits(fullSample),
    edits: edits(
      () => ({ operator, kind: WebApp, from: { spec: { image: "shop:1" } } }),
      // An image with no tag would have been given another pull policy, which is the server's doing.
      { before: { image: "shop:1" }, after: { image: "shop", autoscale: { min: 1, max: 2 } } },
    ),
  },
};
