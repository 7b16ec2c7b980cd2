// The floor for webapp-operator: the writes that the Go twin sends. It makes missing children and repairs none.
import { createHash, randomBytes } from "node:crypto";
import { follow, type Item, now, ownerReferencesTo, serve, write } from "./loop.ts";

interface WebApp extends Item {
  spec: { image: string; port: number; replicas: number; env: Record<string, string>; resources: object };
  status?: { replicas: number; observedGeneration: number; conditions: { reason: string }[] };
}

interface Child extends Item {
  data?: object;
  status?: Partial<
    Record<"observedGeneration" | "replicas" | "updatedReplicas" | "availableReplicas", number>
  >;
}

interface Collection {
  api: string;
  plural: string;
  store: Map<string, Child>;
}

const API = "/apis/webapp.keelson.dev/v1";
const JSON_TYPE = "application/json";
const NAME_LABEL = "webapp.keelson.dev/name";
const labels = { "keelson.dev/operator": "webapp-operator" };
const apps = new Map<string, WebApp>();
const secrets: Collection = { api: "/api/v1", plural: "secrets", store: new Map() };
const services: Collection = { api: "/api/v1", plural: "services", store: new Map() };
const deployments: Collection = { api: "/apis/apps/v1", plural: "deployments", store: new Map() };
const budgets: Collection = { api: "/apis/policy/v1", plural: "poddisruptionbudgets", store: new Map() };

function create(
  { api, plural, store }: Collection,
  app: WebApp,
  meta: object,
  content: object,
): Promise<void> {
  const { name, namespace } = app.metadata;
  const metadata = { name, labels, ownerReferences: ownerReferencesTo(app), ...meta };
  return write(store, "POST", `${api}/namespaces/${namespace}/${plural}`, JSON_TYPE, {
    metadata,
    ...content,
  });
}

function createDeployment(app: WebApp, password: string, matchLabels: object): Promise<void> {
  const { replicas, ...release } = app.spec;
  const container = {
    name: "app",
    image: release.image,
    resources: release.resources,
    ports: [{ name: "http", containerPort: release.port }],
    readinessProbe: { tcpSocket: { port: "http" } },
    envFrom: [{ secretRef: { name: password } }],
    env: Object.entries(release.env).map(([name, value]) => ({ name, value })),
  };
  const digest = createHash("sha256").update(JSON.stringify([secrets.store.get(password)?.data]));
  const template = {
    metadata: {
      labels: matchLabels,
      annotations: { "webapp.keelson.dev/config": digest.digest("hex").slice(0, 16) },
    },
    spec: { containers: [container] },
  };
  const annotations = { "webapp.keelson.dev/release": JSON.stringify(release) };
  return create(
    deployments,
    app,
    { annotations },
    { spec: { replicas, selector: { matchLabels }, template } },
  );
}

async function report(app: WebApp): Promise<void> {
  const { name, namespace, generation: observedGeneration } = app.metadata;
  const deployment = deployments.store.get(name);
  const {
    replicas = 0,
    updatedReplicas,
    availableReplicas,
    observedGeneration: seen,
  } = deployment?.status ?? {};
  const isReady =
    seen === deployment?.metadata.generation &&
    [replicas, updatedReplicas, availableReplicas].every((count) => count === app.spec.replicas);
  const reason = isReady ? "Reconciled" : "RollingOut";
  const last = app.status;
  const isSame = last?.replicas === replicas && last.observedGeneration === observedGeneration;
  if (isSame && last.conditions[0]?.reason === reason) return;
  const ready = {
    type: "Ready",
    status: isReady ? "True" : "False",
    reason,
    message: isReady ? "" : `Deployment ${name} is rolling out`,
    observedGeneration,
    lastTransitionTime: now(),
  };
  const { replicas: _replicas, ...release } = app.spec;
  const status = {
    release,
    replicas,
    selector: `${NAME_LABEL}=${name}`,
    observedGeneration,
    conditions: [ready],
  };
  const path = `${API}/namespaces/${namespace}/webapps/${name}/status`;
  await write(apps, "PUT", path, JSON_TYPE, { ...app, status });
}

async function reconcile(app: WebApp): Promise<void> {
  const { name } = app.metadata;
  const password = `${name}-password`;
  const matchLabels = { [NAME_LABEL]: name };
  if (!secrets.store.has(password))
    await create(
      secrets,
      app,
      { name: password },
      { data: { PASSWORD: btoa(randomBytes(13).toString("hex")) } },
    );
  if (!deployments.store.has(name)) await createDeployment(app, password, matchLabels);
  if (!services.store.has(name)) {
    const spec = { selector: matchLabels, ports: [{ name: "http", port: 80, targetPort: "http" }] };
    await create(services, app, { labels: { ...labels, ...matchLabels } }, { spec });
  }
  if (!budgets.store.has(name))
    await create(budgets, app, {}, { spec: { maxUnavailable: 1, selector: { matchLabels } } });
  await report(app);
}

await Promise.all([
  follow(apps, `${API}/webapps?`),
  follow(new Map(), "/api/v1/configmaps?"),
  ...[secrets, deployments, services, budgets].map(({ api, plural, store }) =>
    follow(store, `${api}/${plural}?`),
  ),
]);
serve(apps, reconcile);
