// The least that Node can spend on an operator's requests: lists, watches and a queue on node:http2.
// It has no Lease, retries, validation, metrics or logs, so it is a floor and no operator.
import { readFileSync } from "node:fs";
import { connect } from "node:http2";

export interface Item {
  apiVersion: string;
  kind: string;
  metadata: Record<"name" | "namespace" | "uid" | "resourceVersion", string> & {
    generation?: number;
    ownerReferences?: { name: string }[];
    managedFields?: unknown;
  };
}

interface Page {
  items: Item[];
  metadata: { continue?: string; resourceVersion: string };
}

type Store = Map<string, Item>;

const WORKERS = 16;
const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
const ca = readFileSync(`${process.env.KEELSON_SERVICE_ACCOUNT_DIR}/ca.crt`);
const authorization = `Bearer ${process.env.PEER_TOKEN}`;
const session = connect(`https://${host}:${port}`, { ca });
const waiting = new Set<string>();
const running = new Set<string>();
let work: ((name: string) => Promise<void>) | undefined;

function send<T>(method: string, path: string, type?: string, body?: object): Promise<T> {
  return new Promise((resolve, reject) => {
    const headers = { ":method": method, ":path": path, authorization, "content-type": type };
    const chunks: Buffer[] = [];
    const stream = session.request(headers).on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.on("end", () => {
      const answer = JSON.parse(Buffer.concat(chunks).toString()) as T & { kind: string; message?: string };
      if (answer.kind === "Status") reject(new Error(answer.message));
      else resolve(answer);
    });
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

export async function write(
  store: Store,
  method: string,
  path: string,
  type: string,
  body: object,
): Promise<void> {
  keep(store, await send(method, path, type, body));
}

export function ownerReferencesTo({ apiVersion, kind, metadata: { name, uid } }: Item): object[] {
  return [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
}

export function now(): string {
  return `${new Date().toISOString().slice(0, 19)}Z`;
}

function dispatch(): void {
  for (const name of waiting) {
    if (!work || running.size === WORKERS) return;
    if (running.has(name)) continue;
    waiting.delete(name);
    running.add(name);
    void work(name).finally(() => {
      running.delete(name);
      dispatch();
    });
  }
}

/** Fills the store and keeps it current. A change queues the item's owner, or else the item. */
export async function follow(store: Store, path: string): Promise<void> {
  const notice = (item: Item): void =>
    void (keep(store, item) && waiting.add((item.metadata.ownerReferences?.[0] ?? item.metadata).name));
  let page: Page | undefined;
  do {
    page = await send<Page>("GET", `${path}&limit=500&continue=${page?.metadata.continue ?? ""}`);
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

export function serve<T>(owners: Map<string, T>, reconcile: (owner: T) => Promise<void>): void {
  work = (name) => {
    const owner = owners.get(name);
    return owner ? reconcile(owner) : Promise.resolve();
  };
  dispatch();
}
