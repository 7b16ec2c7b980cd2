// The least that Node can spend on the same requests: a list, a watch and a queue on node:http2.
// It has no Lease, retries, validation, metrics or logs, so it is a floor and no operator.
import { readFileSync } from "node:fs";
import { connect } from "node:http2";

interface Item {
  apiVersion: string;
  kind: string;
  metadata: Record<"name" | "namespace" | "uid" | "resourceVersion", string> & {
    generation?: number;
    managedFields?: unknown;
  };
  spec?: { name: string };
  status?: { observedGeneration?: number };
  data?: { message: string };
}

interface Page {
  items: Item[];
  metadata: { continue?: string; resourceVersion: string };
}

type Store = Map<string, Item>;

const WORKERS = 16;
const API = "/apis/demo.keelson.dev/v1";
const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
const mounted = (name: string): string =>
  readFileSync(`${process.env.KEELSON_SERVICE_ACCOUNT_DIR}/${name}`, "utf8");
const authorization = `Bearer ${mounted("token").trim()}`;
const session = connect(`https://${host}:${port}`, { ca: mounted("ca.crt") });
const labels = { "keelson.dev/operator": "hello-operator" };
const waiting = new Set<string>();
const running = new Set<string>();
const greetings: Store = new Map();
const children: Store = new Map();
let isSynced = false;

function send<T>(path: string, type?: string, body?: object): Promise<T> {
  return new Promise((resolve) => {
    const headers = { ":method": body ? "PATCH" : "GET", ":path": path, authorization, "content-type": type };
    const chunks: Buffer[] = [];
    const stream = session.request(headers).on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.on("end", () => resolve(JSON.parse(Buffer.concat(chunks).toString()) as T));
    if (body) stream.end(JSON.stringify(body));
  });
}

/** Whether the item was news. */
function keep(store: Store, item: Item): boolean {
  const { name, resourceVersion } = item.metadata;
  if (Number(store.get(name)?.metadata.resourceVersion) >= Number(resourceVersion)) return false;
  item.metadata.managedFields = undefined;
  store.set(name, item);
  return true;
}

async function follow(store: Store, path: string): Promise<void> {
  const notice = (item: Item): void => void (keep(store, item) && waiting.add(item.metadata.name));
  let page: Page | undefined;
  do {
    page = await send<Page>(`${path}&limit=500&continue=${page?.metadata.continue ?? ""}`);
    for (const item of page.items) notice(item);
  } while (page.metadata.continue);
  let unfinished = "";
  const watch = `${path}&watch=true&resourceVersion=${page.metadata.resourceVersion}`;
  const stream = session.request({ ":path": watch, authorization }).setEncoding("utf8");
  stream.on("data", (chunk: string) => {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) notice((JSON.parse(line) as { object: Item }).object);
    dispatch();
  });
}

async function reconcile({ apiVersion, kind, metadata, spec, status }: Item): Promise<void> {
  const { name, namespace, uid, generation } = metadata;
  const data = { message: `Hello, ${spec?.name}!` };
  if (children.get(name)?.data?.message !== data.message) {
    const ownerReferences = [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
    const child = { apiVersion: "v1", kind: "ConfigMap", metadata: { name, labels, ownerReferences }, data };
    const path = `/api/v1/namespaces/${namespace}/configmaps/${name}?fieldManager=hello-operator/greeting&force=true`;
    keep(children, await send(path, "application/apply-patch+yaml", child));
  }
  if (status?.observedGeneration === generation) return;
  const ready = {
    type: "Ready",
    status: "True",
    reason: "Reconciled",
    message: "",
    observedGeneration: generation,
  };
  const conditions = [{ ...ready, lastTransitionTime: `${new Date().toISOString().slice(0, 19)}Z` }];
  const patch = { status: { configMap: name, observedGeneration: generation, conditions } };
  const path = `${API}/namespaces/${namespace}/greetings/${name}/status`;
  keep(greetings, await send(path, "application/merge-patch+json", patch));
}

function dispatch(): void {
  for (const name of waiting) {
    if (!isSynced || running.size === WORKERS) return;
    if (running.has(name)) continue;
    waiting.delete(name);
    const greeting = greetings.get(name);
    if (!greeting) continue;
    running.add(name);
    void reconcile(greeting).finally(() => {
      running.delete(name);
      dispatch();
    });
  }
}

await Promise.all([
  follow(greetings, `${API}/greetings?`),
  follow(children, "/api/v1/configmaps?labelSelector=keelson.dev/operator"),
]);
isSynced = true;
dispatch();
