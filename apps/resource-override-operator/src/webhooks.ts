import {
  type AdmissionContext,
  defineMutatingWebhook,
  deny,
  LimitRange,
  matchesSelector,
  Namespace,
  Pod,
} from "@keelson/operator";
import {
  optedInBy,
  OVERRIDE_DOMAIN,
  OVERRIDE_LABEL,
  RELABEL_DOMAIN,
  RELABEL_LABEL,
  SYSTEM_NAMESPACE,
} from "./opt-in.ts";
import { overrideResources } from "./override.ts";
import { skipVolumeRelabel } from "./relabel.ts";
import { ClusterResourceOverride, type Settings, SINGLETON } from "./resource.ts";
import { settingsInForce } from "./settings.ts";

export interface AdmissionServices {
  ownNamespace: string;
  /** Cached namespaces for which the cached LimitRanges were once seen to be the API server's. */
  caughtUp: WeakSet<Namespace>;
}

/** Set by the API server on a pod that got defaults from a LimitRange. */
const LIMIT_RANGER_ANNOTATION = "kubernetes.io/limit-ranger";

const common = {
  for: Pod,
  operations: ["CREATE"],
  // Decided in the API server, so that system pods start even while the operator is down.
  matchConditions: [
    {
      name: "outside-system-namespaces",
      expression: `!request.namespace.matches('${SYSTEM_NAMESPACE.source}')`,
    },
  ],
  timeoutSeconds: 5,
  reinvocationPolicy: "IfNeeded",
  registeredBy: "controller",
} as const;

// A namespace selector cannot say "or", so each opt-in label has a webhook of its own.
export const resourceWebhook = defineMutatingWebhook({
  ...common,
  name: OVERRIDE_DOMAIN,
  namespaceSelector: optedInBy(OVERRIDE_LABEL),
  reads: [Namespace, LimitRange, ClusterResourceOverride],
  async mutate(pod, ctx, { ownNamespace, caughtUp }: AdmissionServices) {
    const scope = await scopeOf(ctx, OVERRIDE_LABEL, ownNamespace);
    if (!scope) return undefined;
    if (!scope.settings) {
      return deny(`ClusterResourceOverride "${SINGLETON}" has no valid settings: its status says why`, {
        code: 500,
      });
    }
    overrideResources(pod, scope.settings, await limitRangesFor(pod, scope.namespace, ctx, caughtUp));
    return undefined;
  },
});

export const relabelWebhook = defineMutatingWebhook({
  ...common,
  name: RELABEL_DOMAIN,
  namespaceSelector: optedInBy(RELABEL_LABEL),
  reads: [Namespace, ClusterResourceOverride],
  async mutate(pod, ctx, { ownNamespace }: AdmissionServices) {
    const scope = await scopeOf(ctx, RELABEL_LABEL, ownNamespace);
    if (scope?.settings?.forceSelinuxRelabel) skipVolumeRelabel(pod);
  },
});

/** Nothing if the pod is to be left alone. */
async function scopeOf(
  ctx: AdmissionContext<typeof Pod, typeof Namespace | typeof ClusterResourceOverride>,
  label: string,
  ownNamespace: string,
): Promise<{ namespace: Namespace; settings: Settings | undefined } | undefined> {
  const name = ctx.namespace;
  if (!name || name === ownNamespace || SYSTEM_NAMESPACE.test(name)) return undefined;
  const isOptedIn = (namespace: Namespace | undefined): boolean =>
    matchesSelector(optedInBy(label), namespace?.metadata?.labels);
  const cached = await ctx.get(Namespace, name);
  // The API server calls only for namespaces that have opted in, so it may know of a label that we do not.
  const namespace = isOptedIn(cached) ? cached : await ctx.get(Namespace, name, { live: true });
  if (!namespace || !isOptedIn(namespace)) return undefined;
  const override = await ctx.get(ClusterResourceOverride, SINGLETON);
  return override && { namespace, settings: settingsInForce(override) };
}

/**
 * From the cache, unless it may be behind. A namespace, its LimitRanges and its first pod are often
 * created in one go, so a namespace is read live until the cache has once agreed with the answer.
 */
async function limitRangesFor(
  pod: Pod,
  namespace: Namespace,
  ctx: AdmissionContext<typeof Pod, typeof LimitRange>,
  caughtUp: WeakSet<Namespace>,
): Promise<readonly LimitRange[]> {
  const where = { namespace: ctx.namespace };
  const cached = await ctx.list(LimitRange, where);
  const missesOne = cached.length === 0 && pod.metadata?.annotations?.[LIMIT_RANGER_ANNOTATION] !== undefined;
  if (caughtUp.has(namespace) && !missesOne) return cached;
  const live = await ctx.list(LimitRange, { ...where, live: true });
  if (versionsOf(live) === versionsOf(cached)) caughtUp.add(namespace);
  else caughtUp.delete(namespace);
  return live;
}

function versionsOf(limitRanges: readonly LimitRange[]): string {
  return limitRanges.map(({ metadata }) => metadata?.resourceVersion).join();
}
