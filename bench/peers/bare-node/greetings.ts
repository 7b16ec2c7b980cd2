// The floor for hello-operator: the requests that Keelson sends.
import { follow, type Item, now, ownerReferencesTo, serve, write } from "./loop.ts";

interface Greeting extends Item {
  spec: { name: string };
  status?: { observedGeneration?: number };
}

const API = "/apis/demo.keelson.dev/v1";
const labels = { "keelson.dev/operator": "hello-operator" };
const greetings = new Map<string, Greeting>();
const children = new Map<string, Item & { data?: { message: string } }>();

async function reconcile(greeting: Greeting): Promise<void> {
  const { name, namespace, generation } = greeting.metadata;
  const data = { message: `Hello, ${greeting.spec.name}!` };
  if (children.get(name)?.data?.message !== data.message) {
    const ownerReferences = ownerReferencesTo(greeting);
    const child = { apiVersion: "v1", kind: "ConfigMap", metadata: { name, labels, ownerReferences }, data };
    const path = `/api/v1/namespaces/${namespace}/configmaps/${name}?fieldManager=hello-operator/greeting&force=true`;
    await write(children, "PATCH", path, "application/apply-patch+yaml", child);
  }
  if (greeting.status?.observedGeneration === generation) return;
  const ready = {
    type: "Ready",
    status: "True",
    reason: "Reconciled",
    message: "",
    observedGeneration: generation,
    lastTransitionTime: now(),
  };
  const patch = { status: { configMap: name, observedGeneration: generation, conditions: [ready] } };
  const path = `${API}/namespaces/${namespace}/greetings/${name}/status`;
  await write(greetings, "PATCH", path, "application/merge-patch+json", patch);
}

await Promise.all([
  follow(greetings, `${API}/greetings?`),
  follow(children, "/api/v1/configmaps?labelSelector=keelson.dev/operator"),
]);
serve(greetings, reconcile);
