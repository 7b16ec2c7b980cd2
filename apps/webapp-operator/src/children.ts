import { defineKind, type InputOf, type Job, type KubeObject, type ParsedOf } from "@keelson/operator";
import { Release, WebApp } from "./resource.ts";

type App = ParsedOf<typeof WebApp>;

export const ServiceMonitor = defineKind({
  apiVersion: "monitoring.coreos.com/v1",
  kind: "ServiceMonitor",
  plural: "servicemonitors",
  namespaced: true,
});
export const HTTPRoute = defineKind({
  apiVersion: "gateway.networking.k8s.io/v1",
  kind: "HTTPRoute",
  plural: "httproutes",
  namespaced: true,
});

const RELEASE = "webapp.keelson.dev/release";
export const IMAGE = "webapp.keelson.dev/image";
export const CONFIG = "webapp.keelson.dev/config";
export const labelsOf = (name: string) => ({ "webapp.keelson.dev/name": name });

function container(name: string, { image, env, configMaps, secrets, resources }: Release) {
  const envFrom = [
    ...configMaps.map((each) => ({ configMapRef: { name: each } })),
    ...[`${name}-password`, ...secrets].map((each) => ({ secretRef: { name: each } })),
  ];
  const variables = Object.entries(env).map(([key, value]) => ({ name: key, value }));
  return { name: "app", image, resources, envFrom, env: variables };
}

export function deployment({ metadata: { name }, spec: { replicas } }: App, release: Release, config = "") {
  const ports = [{ name: "http", containerPort: release.port }];
  const containers = [
    { ...container(name, release), ports, readinessProbe: { tcpSocket: { port: "http" } } },
  ];
  const labels = labelsOf(name);
  const template = { metadata: { labels, annotations: { [CONFIG]: config } }, spec: { containers } };
  const metadata = { name, annotations: { [RELEASE]: JSON.stringify(release) } };
  return { metadata, spec: { replicas, selector: { matchLabels: labels }, template } };
}

/** Anyone may edit the annotation, and that must not stop its repair. */
export function releaseOn(live: KubeObject | undefined): Release | undefined {
  try {
    return Release.parse(JSON.parse(live?.metadata?.annotations?.[RELEASE] ?? ""));
  } catch {
    return undefined;
  }
}

/** The image is noted beside the template, in which admission may rewrite it. */
export function migration({ metadata: { name }, spec }: App): InputOf<typeof Job> {
  const containers = [{ ...container(name, spec), command: spec.migrate?.command }];
  const metadata = { name: `${name}-migrate`, annotations: { [IMAGE]: spec.image } };
  return { metadata, spec: { backoffLimit: 2, template: { spec: { restartPolicy: "Never", containers } } } };
}

export function services({ metadata: { name }, spec: { metrics } }: App) {
  const service = (suffix: string, port: { name: string; port: number; targetPort?: string }) => ({
    metadata: { name: name + suffix, labels: labelsOf(name) },
    spec: { selector: labelsOf(name), ports: [port] },
  });
  const web = service("", { name: "http", port: 80, targetPort: "http" });
  return metrics ? [web, service("-metrics", { name: "metrics", port: metrics.port })] : [web];
}

export function budget({ metadata: { name } }: App) {
  return { metadata: { name }, spec: { maxUnavailable: 1, selector: { matchLabels: labelsOf(name) } } };
}

/** It scales the WebApp and not the Deployment, so the number of replicas has one home. */
export function autoscalers({ metadata: { name }, spec: { autoscale } }: App) {
  if (!autoscale) return [];
  const scaleTargetRef = { apiVersion: WebApp.apiVersion, kind: WebApp.kind, name };
  const target = { type: "Utilization", averageUtilization: autoscale.cpuPercent };
  const metrics = [{ type: "Resource", resource: { name: "cpu", target } }];
  const spec = { scaleTargetRef, minReplicas: autoscale.min, maxReplicas: autoscale.max, metrics };
  return [{ metadata: { name }, spec }];
}

export function monitors({ metadata: { name }, spec: { metrics } }: App) {
  const endpoints = [{ port: "metrics", path: metrics?.path }];
  return metrics
    ? [{ metadata: { name }, spec: { selector: { matchLabels: labelsOf(name) }, endpoints } }]
    : [];
}

export function routes({ metadata: { name }, spec: { route } }: App) {
  if (!route) return [];
  const rules = [{ backendRefs: [{ name, port: 80 }] }];
  return [{ metadata: { name }, spec: { parentRefs: [route.gateway], hostnames: [route.host], rules } }];
}
