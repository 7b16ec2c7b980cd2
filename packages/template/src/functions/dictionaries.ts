import { type Budget, fixed, ITEM_BYTES, type TemplateFunction, variadic } from "../function.ts";
import { isMap, isTruthy, sortedEntries, type Value, type ValueMap } from "../values.ts";
import { stringList, stringOf } from "./coerce.ts";
import { type Family, withMustForms } from "./family.ts";

function mergeInto(
  target: ValueMap,
  source: ValueMap,
  overwrite: boolean,
  budget: Budget,
  depth: number,
): void {
  for (const [key, incoming] of source) {
    budget.visit(depth);
    const present = target.get(key);
    if (isMap(present) && isMap(incoming)) mergeInto(present, incoming, overwrite, budget, depth + 1);
    else if (overwrite || (incoming !== null && !isTruthy(present))) {
      budget.allocate(ITEM_BYTES);
      target.set(key, incoming);
    }
  }
}

function merging(overwrite: boolean): TemplateFunction {
  return variadic(["map"], "map", ([target, ...sources], budget) => {
    for (const source of sources) mergeInto(target, source, overwrite, budget, 0);
    return target;
  });
}

function dig(args: Value[]): Value {
  if (args.length < 3) throw new Error("dig needs at least three arguments");
  let current: Value | undefined = args.at(-1);
  for (const key of args.slice(0, -2)) {
    if (typeof key !== "string" || !isMap(current)) throw new Error("dig needs string keys and maps");
    current = current.get(key);
    if (current === undefined) return args.at(-2) ?? null;
  }
  return current ?? null;
}

export function dictionaryFunctions(): Family {
  return {
    dict: variadic([], "any", (args, budget) => {
      const map: ValueMap = new Map();
      for (let index = 0; index < args.length; index += 2) {
        map.set(
          stringOf(args[index] ?? null, budget),
          index + 1 < args.length ? (args[index + 1] ?? null) : "",
        );
      }
      return map;
    }),
    get: fixed(["map", "string"], ([map, key]) => (map.has(key) ? (map.get(key) ?? null) : "")),
    set: fixed(["map", "string", "any"], ([map, key, value]) => map.set(key, value)),
    unset: fixed(["map", "string"], ([map, key]) => {
      map.delete(key);
      return map;
    }),
    hasKey: fixed(["map", "string"], ([map, key]) => map.has(key)),
    pluck: variadic(["string"], "map", ([key, ...maps]) =>
      maps.filter((map) => map.has(key)).map((map) => map.get(key) ?? null),
    ),
    // Go's order is random. Sorting keeps a render repeatable.
    keys: variadic([], "map", (maps, budget) => {
      for (const map of maps) budget.step(map.size);
      return stringList(maps.flatMap((map) => [...map.keys()].toSorted()));
    }),
    values: fixed(["map"], ([map]) => sortedEntries(map).map(([, value]) => value)),
    pick: variadic(
      ["map"],
      "string",
      ([map, ...keys]) =>
        new Map(keys.filter((key) => map.has(key)).map((key) => [key, map.get(key) ?? null])),
    ),
    omit: variadic(["map"], "string", ([map, ...keys]) => {
      const kept = new Map(map);
      for (const key of keys) kept.delete(key);
      return kept;
    }),
    dig: variadic([], "any", dig),
    ...withMustForms({ merge: merging(false), mergeOverwrite: merging(true) }),
  };
}
