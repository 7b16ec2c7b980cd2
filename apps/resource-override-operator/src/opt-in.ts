import type { LabelSelector } from "@keelson/operator";

export const OVERRIDE_DOMAIN = "clusterresourceoverrides.admission.autoscaling.openshift.io";
export const RELABEL_DOMAIN = "forceselinuxrelabel.admission.node.openshift.io";
export const OVERRIDE_LABEL = `${OVERRIDE_DOMAIN}/enabled`;
export const RELABEL_LABEL = `${RELABEL_DOMAIN}/enabled`;

/** Valid in both JavaScript and RE2. */
export const SYSTEM_NAMESPACE = /^(openshift|kube|kubernetes)(-.*)?$/;

export function optedInBy(label: string): LabelSelector {
  return {
    matchLabels: { [label]: "true" },
    matchExpressions: [{ key: "openshift.io/run-level", operator: "NotIn", values: ["0", "1"] }],
  };
}
