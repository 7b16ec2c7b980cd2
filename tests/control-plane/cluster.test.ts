import { readFile, stat } from "node:fs/promises";
import { createServer, get, type RequestOptions } from "node:https";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { startControlPlane, type ControlPlane } from "@keelson/control-plane";
import { afterAll, beforeAll, expect, test } from "vitest";
import { kubectl, listen, processesNaming } from "./observe.ts";

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane({
    controllerManager: false,
    serviceCidr: "10.200.0.0/24",
    apiServerArgs: ["--service-node-port-range=40000-40000"],
  });
});
afterAll(() => plane.stop());

function statusOf(url: string, options: RequestOptions) {
  return new Promise((resolve, reject) => {
    get(url, { ...options, agent: false }, (response) => resolve(response.resume().statusCode)).on(
      "error",
      reject,
    );
  });
}

test("admits the administrator's certificate and token, and nobody else", async () => {
  const { ca, cert, key, token } = plane.credentials;
  const url = `${plane.server}/api/v1/secrets`;
  expect(await statusOf(url, { ca, cert, key })).toBe(200);
  expect(await statusOf(url, { ca, headers: { authorization: `Bearer ${token}` } })).toBe(200);
  expect(await statusOf(url, { ca, headers: { authorization: "Bearer wrong" } })).toBe(401);
  expect(await statusOf(url, { ca })).toBe(403);
  expect((await stat(plane.directory)).mode & 0o777).toBe(0o700);
});

test("etcd admits only the API server's certificate, on both of its ports", async () => {
  const read = (name: string) => readFile(join(plane.directory, name), "utf8");
  const ca = await read("pki/etcd-ca.crt");
  const own = { cert: await read("pki/etcd-client.crt"), key: await read("pki/etcd-client.key") };
  const ports = (await read("ports")).split(" ").slice(1);
  expect(ports).toHaveLength(2);
  for (const port of ports) {
    const url = `https://127.0.0.1:${port}/version`;
    expect(await statusOf(url, { ca, ...own })).toBe(200);
    for (const { cert, key } of [
      plane.credentials,
      plane.servingCertificate,
      { cert: undefined, key: undefined },
    ]) {
      await expect(statusOf(url, { ca, cert, key })).rejects.toThrow(/alert|ECONNRESET|EPIPE|hang up/);
    }
  }
});

test("a service account's token is held to its role", async () => {
  await kubectl(plane, "create namespace team");
  await kubectl(plane, "-n team create serviceaccount reader");
  await kubectl(plane, "-n team create role reader --verb=list --resource=configmaps");
  await kubectl(plane, "-n team create rolebinding reader --role=reader --serviceaccount=team:reader");
  await kubectl(plane, "-n team create configmap visible");
  const token = await kubectl(plane, "-n team create token reader");
  const kubeconfigPath = await plane.writeKubeconfig({ token, namespace: "team" });
  const reader = { binaries: plane.binaries, directory: plane.directory, kubeconfigPath };

  expect(await kubectl(reader, "get configmaps -o name")).toBe("configmap/visible");
  await expect(kubectl(reader, "get secrets")).rejects.toThrow("Forbidden");
  expect(dirname(kubeconfigPath)).toBe(plane.directory);
  expect((await stat(kubeconfigPath)).mode & 0o777).toBe(0o600);
});

test("a Pod can be created in a new namespace with no controller manager", async () => {
  expect(await processesNaming(`--kubeconfig=${plane.kubeconfigPath}`)).toEqual([]);
  await kubectl(plane, "create namespace fresh");
  expect(await kubectl(plane, "-n fresh run web --image=web")).toBe("pod/web created");
});

test("the service range and extra flags reach the API server", async () => {
  const created = await kubectl(
    plane,
    "create service nodeport web --tcp=80 -o jsonpath={.spec.clusterIP}:{..nodePort}",
  );
  expect(created).toMatch(/^10\.200\.0\.\d+:40000$/);
});

test("the API server calls a webhook on loopback", async () => {
  const webhook = createServer(plane.servingCertificate, (request, response) => {
    void text(request).then((body) => {
      const { apiVersion, kind, request: review } = JSON.parse(body);
      const verdict = { uid: review.uid, allowed: false, status: { message: "no secrets today" } };
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ apiVersion, kind, response: verdict }));
    });
  });
  const url = `https://127.0.0.1:${await listen(webhook)}`;
  await kubectl(plane, "create --validate=false -f -", {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: "deny" },
    webhooks: [
      {
        name: "deny.keelson.dev",
        clientConfig: { url, caBundle: btoa(plane.credentials.ca) },
        rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["secrets"], operations: ["CREATE"] }],
        sideEffects: "None",
        admissionReviewVersions: ["v1"],
      },
    ],
  });
  await expect
    .poll(() => kubectl(plane, "create secret generic x --dry-run=server").catch(String))
    .toContain("no secrets today");
  await kubectl(plane, "delete validatingwebhookconfiguration deny");
});

test("a kubeconfig can point at a stand-in that presents the serving certificate", async () => {
  const standIn = createServer(plane.servingCertificate, (request, response) =>
    response.end(request.headers.authorization),
  );
  const token = 'a"b:#c';
  const kubeconfigPath = await plane.writeKubeconfig({
    token,
    server: `https://127.0.0.1:${await listen(standIn)}`,
  });
  const access = { binaries: plane.binaries, directory: plane.directory, kubeconfigPath };
  expect(await kubectl(access, "get --raw /echo")).toBe(`Bearer ${token}`);
});

test("the controller manager starts once, and is working when the start resolves", async () => {
  await Promise.all([plane.startControllerManager(), plane.startControllerManager()]);
  expect(await kubectl(plane, "get clusterrole admin -o jsonpath={.rules}")).toContain("deployments");
  expect(await kubectl(plane, "get serviceaccount default -o name")).toBe("serviceaccount/default");
  expect(await processesNaming(`--kubeconfig=${plane.kubeconfigPath}`)).toHaveLength(1);

  await kubectl(plane, "delete namespace fresh --wait=false");
  const uid = await kubectl(plane, "create configmap owner -o jsonpath={.metadata.uid}");
  const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid }];
  await kubectl(plane, "create --validate=false -f -", {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "child", ownerReferences },
  });
  await kubectl(plane, "delete configmap owner");
  await expect.poll(() => kubectl(plane, "get configmap child --ignore-not-found")).toBe("");
  await expect
    .poll(() => kubectl(plane, "get namespace fresh --ignore-not-found"), { interval: 500 })
    .toBe("");
});

test("the API server comes back on the same port with the same data", async () => {
  await kubectl(plane, "create configmap survivor");
  await plane.killApiServer();
  await plane.killApiServer();
  await expect(statusOf(plane.server, plane.credentials)).rejects.toThrow("ECONNREFUSED");
  await Promise.all([plane.startApiServer(), plane.startApiServer()]);
  expect(await kubectl(plane, "get configmap survivor -o name")).toBe("configmap/survivor");
});

test("stopping, even during a restart, leaves nothing and is final", async () => {
  await plane.killApiServer();
  const restart = plane.startApiServer().catch((error: unknown) => error);
  await expect.poll(() => processesNaming(`--tls-cert-file=${plane.directory}`)).toHaveLength(1);
  await Promise.all([plane.stop(), plane[Symbol.asyncDispose]()]);
  expect(await restart).toMatchObject({ code: "Stopped" });
  expect(await processesNaming(plane.directory)).toEqual([]);
  await expect(stat(plane.directory)).rejects.toThrow("ENOENT");
  await expect(plane.startApiServer()).rejects.toMatchObject({ code: "Stopped" });
});
