import { ConfigurationError, Deployment, type EnvVar } from "@keelson/core";
import type { DeploymentOptions, Quantities } from "../../define/deployment-options.ts";
import { PORTS } from "../../run/serving/bind-address.ts";
import type { Installation } from "./installation.ts";
import { typed } from "./typed.ts";

/** Only root may bind a lower port on every runtime. */
export const WEBHOOK_PORT_RULE = `must be a whole number from 1024 to 65535, other than ${PORTS.metrics}, ${PORTS.probes} and ${PORTS.debug}`;

export function isWebhookPort(port: number): boolean {
  const isTaken = port === PORTS.metrics || port === PORTS.probes || port === PORTS.debug;
  return Number.isInteger(port) && port >= 1024 && port <= 65535 && !isTaken;
}

/** The kubelet expands $(NAME) in arguments and variables, and reads $$ as $. */
export function asLiteral(text: string): string {
  return text.replaceAll("$", () => "$$");
}

function variablesOf(env: DeploymentOptions["env"] = []): EnvVar<Quantities>[] {
  const own: EnvVar<Quantities>[] = Array.isArray(env)
    ? env
    : Object.entries(env as Record<string, string>).map(([name, value]) => ({
        name,
        value: asLiteral(value),
      }));
  const unlessGiven = (variable: EnvVar<Quantities>): EnvVar<Quantities>[] =>
    own.some(({ name }) => name === variable.name) ? [] : [variable];
  return [
    // V8 would let its young generation grow to tens of megabytes, for little gain in speed.
    ...unlessGiven({ name: "NODE_OPTIONS", value: "--max-semi-space-size=4" }),
    ...own,
    // Lets a restarted container take back the Lease that its pod held.
    ...unlessGiven({ name: "KEELSON_POD_UID", valueFrom: { fieldRef: { fieldPath: "metadata.uid" } } }),
  ];
}

function given(fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Meets the `restricted` Pod Security level, unless the options say otherwise. */
export function buildDeployment(
  { name, namespace, image, instance, args, labels, plan }: Installation,
  options: Omit<DeploymentOptions, "metricsService" | "serviceMonitor" | "serviceMonitorLabels">,
): Deployment<Quantities> {
  const { replicas = 2, strategy, env, securityContext, podLabels, podAnnotations, ...rest } = options;
  const { resources, envFrom, volumeMounts, imagePullPolicy, webhookPort = PORTS.webhooks, ...pod } = rest;
  if (!(Number.isInteger(replicas) && replicas >= 0)) {
    throw new ConfigurationError('"deployment.replicas" must be a whole number from 0');
  }
  if (!isWebhookPort(webhookPort)) throw new ConfigurationError(`"webhookPort" ${WEBHOOK_PORT_RULE}`);
  const address = plan && webhookPort !== PORTS.webhooks ? [`--webhook-bind-address=:${webhookPort}`] : [];
  return typed(Deployment, {
    metadata: { name: instance, namespace, labels },
    spec: {
      replicas,
      strategy: strategy ?? { type: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      selector: { matchLabels: labels },
      template: {
        // The selector's labels win, or the Deployment would not select its own pods.
        metadata: { labels: { ...podLabels, ...labels }, ...given({ annotations: podAnnotations }) },
        spec: {
          serviceAccountName: name,
          terminationGracePeriodSeconds: 45,
          // A Service's variables, such as DB_PORT, would be taken for settings.
          enableServiceLinks: false,
          topologySpreadConstraints: [
            {
              maxSkew: 1,
              topologyKey: "kubernetes.io/hostname",
              whenUnsatisfiable: "ScheduleAnyway",
              labelSelector: { matchLabels: labels },
              matchLabelKeys: ["pod-template-hash"],
            },
          ],
          // No user or group: the image has its own, and OpenShift refuses any but those that it assigns.
          securityContext: {
            runAsNonRoot: true,
            seccompProfile: { type: "RuntimeDefault" },
            ...securityContext,
          },
          containers: [
            {
              name: "operator",
              image,
              args: [
                "run",
                `--debug-bind-address=127.0.0.1:${PORTS.debug}`,
                ...args.map(asLiteral),
                ...address,
              ],
              env: variablesOf(env),
              ports: [
                { name: "metrics", containerPort: PORTS.metrics },
                { name: "probes", containerPort: PORTS.probes },
                ...(plan ? [{ name: "webhooks", containerPort: webhookPort }] : []),
              ],
              livenessProbe: {
                httpGet: { path: "/healthz", port: "probes" },
                periodSeconds: 20,
                timeoutSeconds: 5,
              },
              readinessProbe: {
                httpGet: { path: "/readyz", port: "probes" },
                periodSeconds: 5,
                timeoutSeconds: 5,
              },
              resources: { requests: { cpu: "50m", memory: "128Mi" } },
              securityContext: {
                allowPrivilegeEscalation: false,
                readOnlyRootFilesystem: true,
                capabilities: { drop: ["ALL"] },
              },
              ...given({ resources, envFrom, volumeMounts, imagePullPolicy }),
            },
          ],
          ...given(pod),
        },
      },
    },
  });
}
