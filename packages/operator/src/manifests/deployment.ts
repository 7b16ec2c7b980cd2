import { Deployment, type KubeObject } from "@keelson/core";
import type { Installation } from "./installation.ts";
import { typed } from "./typed.ts";

/** The "nonroot" user of distroless images. A number lets the kubelet verify `runAsNonRoot` on any image. */
const NON_ROOT = 65532;

/** Passes the `restricted` Pod Security level. */
export function buildDeployment({
  name,
  namespace,
  image,
  watchNamespaces,
  labels,
}: Installation): KubeObject {
  return typed(Deployment, {
    metadata: { name, namespace, labels },
    spec: {
      // Replicas do not elect a leader, so an update must not overlap two of them.
      replicas: 1,
      strategy: { type: "Recreate" },
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          serviceAccountName: name,
          terminationGracePeriodSeconds: 45,
          securityContext: {
            runAsNonRoot: true,
            runAsUser: NON_ROOT,
            runAsGroup: NON_ROOT,
            seccompProfile: { type: "RuntimeDefault" },
          },
          containers: [
            {
              name: "operator",
              image,
              args: ["run", ...watchNamespaces.map((watched) => `--watch-namespace=${watched}`)],
              resources: { requests: { cpu: "50m", memory: "128Mi" } },
              securityContext: {
                allowPrivilegeEscalation: false,
                readOnlyRootFilesystem: true,
                capabilities: { drop: ["ALL"] },
              },
            },
          ],
        },
      },
    },
  });
}
