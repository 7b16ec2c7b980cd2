import { compareQuantities, type LimitRange, parseQuantity, type Quantity } from "@keelson/operator";

export type ResourceName = "cpu" | "memory";

/** What a namespace allows one container. */
export interface Bounds {
  floor: Quantity;
  ceiling: Quantity | undefined;
  /** The most that a limit may be, as a multiple of the request. */
  maxRatio: Quantity | undefined;
}

const DEFAULT_FLOORS = { cpu: "1m", memory: "1Mi" };

export function atMost(value: Quantity, ceiling: Quantity | undefined): Quantity {
  return ceiling && compareQuantities(value, ceiling) > 0 ? ceiling : value;
}

export function atLeast(value: Quantity, floor: Quantity): Quantity {
  return compareQuantities(value, floor) < 0 ? floor : value;
}

export function clamp(value: Quantity, { floor, ceiling }: Bounds): Quantity {
  return atMost(atLeast(value, floor), ceiling);
}

/** The tightest bounds, since the API server enforces every LimitRange. */
export function boundsOf(limitRanges: readonly LimitRange[], resource: ResourceName): Bounds {
  const items = limitRanges
    .flatMap(({ spec }) => spec?.limits ?? [])
    .filter(({ type }) => type === "Container");
  const ascending = (field: "min" | "max" | "maxLimitRequestRatio"): Quantity[] =>
    items
      .flatMap((item) => item[field]?.[resource] ?? [])
      .map((text) => parseQuantity(text))
      .toSorted(compareQuantities);
  return {
    floor: ascending("min").at(-1) ?? parseQuantity(DEFAULT_FLOORS[resource]),
    ceiling: ascending("max")[0],
    maxRatio: ascending("maxLimitRequestRatio")[0],
  };
}
