import {
  type Container,
  formatQuantity,
  type LimitRange,
  milliQuantityOf,
  milliUnits,
  parseQuantity,
  type Pod,
  type Quantity,
  quantityOf,
  type ResourceRequirements,
  wholeUnits,
} from "@keelson/operator";
import { atLeast, atMost, type Bounds, boundsOf, clamp, type ResourceName } from "./bounds.ts";
import { rememberCpuRequest } from "./original-request.ts";
import type { Settings } from "./resource.ts";

const MEBI = 2n ** 20n;
const GIBI = 2n ** 30n;
const MEGA = 10n ** 6n;
const ZERO = quantityOf(0n, "DecimalSI");
/** Kubernetes counts millicores in an int64. */
const MOST_CPU = milliQuantityOf(2n ** 63n - 1n, "DecimalSI");

/** What to write for one resource of one container. A value that is absent stays as it is. */
interface Change {
  container: Container;
  request: Quantity | undefined;
  limit?: Quantity | undefined;
}

type Side = "requests" | "limits";

/** Rewrites the pod's requests and limits in place. A valid pod stays valid, and a second call changes nothing. */
export function overrideResources(pod: Pod, settings: Settings, limitRanges: readonly LimitRange[]): void {
  const containers = [...(pod.spec?.initContainers ?? []), ...(pod.spec?.containers ?? [])];
  const memory = boundsOf(limitRanges, "memory");
  const cpu = boundsOf(limitRanges, "cpu");
  const memoryChanges = containers.map((container) => memoryChange(container, settings, memory));
  const cpuChanges = containers.map((container) => cpuChange(pod, container, settings, cpu));
  commit(pod, "memory", memoryChanges, memory);
  commit(pod, "cpu", cpuChanges, cpu);
}

function memoryChange(container: Container, settings: Settings, bounds: Bounds): Change {
  const limit = read(container, "limits", "memory");
  const percent = settings.memoryRequestToLimitPercent;
  if (!percent || !isPositive(limit)) return { container, request: undefined };
  const bytes = (wholeUnits(limit) * BigInt(percent)) / 100n;
  const step = limit.format === "BinarySI" ? MEBI : MEGA;
  return { container, request: clamp(quantityOf(bytes - (bytes % step), limit.format), bounds) };
}

function cpuChange(pod: Pod, container: Container, settings: Settings, bounds: Bounds): Change {
  const shareOf = (base: Quantity | undefined, percent: number | undefined): Quantity | undefined =>
    percent && isPositive(base)
      ? clamp(milliQuantityOf((milliUnits(base) * BigInt(percent)) / 100n, base.format), bounds)
      : undefined;

  const original = settings.cpuRequestToRequestPercent ? rememberCpuRequest(pod, container) : undefined;
  const fromMemory = cpuForMemory(read(container, "limits", "memory"), settings.limitCPUToMemoryPercent);
  const limit = fromMemory && atMost(clamp(fromMemory, bounds), read(pod.spec, "limits", "cpu"));
  const request =
    shareOf(original, settings.cpuRequestToRequestPercent) ??
    shareOf(limit ?? read(container, "limits", "cpu"), settings.cpuRequestToLimitPercent);
  return { container, request, limit };
}

function cpuForMemory(memory: Quantity | undefined, percent: number | undefined): Quantity | undefined {
  if (!percent || !isPositive(memory)) return undefined;
  return atMost(milliQuantityOf((wholeUnits(memory) * BigInt(percent) * 10n) / GIBI, "DecimalSI"), MOST_CPU);
}

/** Writes the changes, bent as far as the API server needs to accept the pod. */
function commit(pod: Pod, resource: ResourceName, changes: readonly Change[], bounds: Bounds): void {
  const fitted = changes.map((change) => fitToLimit(change, resource, bounds));
  const isOverBudget = exceedsBudget(pod, resource, fitted);
  for (const { container, request, limit } of fitted) {
    if (!request && !limit) continue;
    const before = read(container, "requests", resource) ?? ZERO;
    write(container, "requests", resource, isOverBudget ? atMost(request ?? before, before) : request);
    write(container, "limits", resource, limit);
  }
}

/** Keeps the request at or under the limit, and within the allowed ratio of it. */
function fitToLimit(change: Change, resource: ResourceName, { maxRatio }: Bounds): Change {
  if (!change.request && !change.limit) return change;
  const limit = change.limit ?? read(change.container, "limits", resource);
  const request = change.request ?? read(change.container, "requests", resource);
  if (!request || !limit) return change;
  const least = isPositive(maxRatio) ? leastRequest(resource, limit, maxRatio) : ZERO;
  return { ...change, request: atMost(atLeast(request, least), limit) };
}

function leastRequest(resource: ResourceName, limit: Quantity, maxRatio: Quantity): Quantity {
  const [count, make] = resource === "cpu" ? [milliUnits, milliQuantityOf] : [wholeUnits, quantityOf];
  const thousandths = milliUnits(maxRatio);
  return make((count(limit) * 1000n + thousandths - 1n) / thousandths, limit.format);
}

/** Whether the containers together would ask for more than the pod's own `resources`. */
function exceedsBudget(pod: Pod, resource: ResourceName, changes: readonly Change[]): boolean {
  const budget = read(pod.spec, "requests", resource) ?? read(pod.spec, "limits", resource);
  if (!budget) return false;
  // The API server fills in a missing request from the limit that we write.
  const requests = changes.map(
    ({ container, request, limit }) => request ?? read(container, "requests", resource) ?? limit ?? ZERO,
  );
  return requests.reduce((sum, { nanos }) => sum + nanos, 0n) > budget.nanos;
}

function isPositive(quantity: Quantity | undefined): quantity is Quantity {
  return quantity !== undefined && quantity.nanos > 0n;
}

function read(
  holder: { resources?: ResourceRequirements } | undefined,
  side: Side,
  resource: ResourceName,
): Quantity | undefined {
  const text = holder?.resources?.[side]?.[resource];
  return text === undefined ? undefined : parseQuantity(text);
}

function write(container: Container, side: Side, resource: ResourceName, value: Quantity | undefined): void {
  if (value) ((container.resources ??= {})[side] ??= {})[resource] = formatQuantity(value);
}
