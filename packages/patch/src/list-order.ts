import { hasPatchDirective } from "./directives.ts";

/** Gives what an item is matched by: its merge key's value, or the item itself. */
export type Identify = (item: unknown) => unknown;

export function firstPositions(items: readonly unknown[], identify: Identify): Map<unknown, number> {
  const positions = new Map<unknown, number>();
  for (const [position, item] of items.entries()) {
    const identity = identify(item);
    if (!positions.has(identity)) positions.set(identity, position);
  }
  return positions;
}

/**
 * The server's order for a merged list. Items named in `wanted` come in that order, and the others keep the
 * order of `stored`. One of the others goes ahead of a named item only if `stored` had it there.
 */
export function arrange(
  items: readonly unknown[],
  orders: { wanted: readonly unknown[]; stored: readonly unknown[] },
  identify: Identify,
): unknown[] {
  const wanted = firstPositions(orders.wanted, identify);
  const stored = firstPositions(orders.stored, identify);
  const wantedAt = (item: unknown): number => wanted.get(identify(item)) ?? -1;
  const storedAt = (item: unknown): number => stored.get(identify(item)) ?? -1;
  const named = items.filter((item) => wantedAt(item) >= 0).toSorted((a, b) => wantedAt(a) - wantedAt(b));
  const others = items.filter((item) => wantedAt(item) < 0).toSorted((a, b) => storedAt(a) - storedAt(b));

  const arranged: unknown[] = [];
  let next = 0;
  for (const item of named) {
    for (; next < others.length; next++) {
      const position = storedAt(others[next]);
      if (position < 0 || position >= storedAt(item)) break;
      arranged.push(others[next]);
    }
    arranged.push(item);
  }
  return arranged.concat(others.slice(next));
}

/** The server passes over an item that is a directive, but only while some of `order` is left. */
export function followsOrder(
  items: readonly unknown[],
  order: readonly unknown[],
  identify: Identify,
): boolean {
  let matched = 0;
  for (const entry of order) {
    while (hasPatchDirective(items[matched])) matched++;
    if (matched < items.length && identify(items[matched]) === identify(entry)) matched++;
  }
  return matched === items.length;
}
