import { type Budget, fixed, ITEM_BYTES, type TemplateFunction, variadic } from "../function.ts";
import { isTruthy, typed, typeName, type Value } from "../values.ts";
import { toInteger } from "./coerce.ts";
import { type Family, withMustForms } from "./family.ts";
import { deepEqual, kindOf } from "./inspection.ts";

function listOf(value: Value): Value[] {
  if (!Array.isArray(value))
    throw new Error(`expected a list, got ${value === null ? "nil" : kindOf(value)}`);
  return value;
}

function onList(body: (list: Value[], budget: Budget) => Value): TemplateFunction {
  return fixed(["any"], ([list], budget) => body(listOf(list), budget));
}

function has(list: Value[], wanted: Value, budget: Budget): boolean {
  return list.some((item) => deepEqual(wanted, item, budget));
}

function unique(list: Value[], budget: Budget): Value[] {
  budget.step(list.length);
  const scalars = new Set<Value>();
  const others: Value[] = [];
  return list.filter((item) => {
    if (typeof item !== "object") return scalars.size < scalars.add(item).size;
    if (has(others, item, budget)) return false;
    others.push(item);
    return true;
  });
}

export function listFunctions(): Family {
  const list = variadic([], "any", (items) => [...items]);
  const append = fixed(["any", "any"], ([items, item]) => [...listOf(items), item]);
  return {
    list,
    tuple: list,
    concat: variadic([], "any", (values, budget) => {
      const lists = values.map(listOf);
      for (const items of lists) budget.allocate(items.length * ITEM_BYTES);
      return lists.flat();
    }),
    ...withMustForms({
      append,
      push: append,
      prepend: fixed(["any", "any"], ([items, item]) => [item, ...listOf(items)]),
      first: onList((items) => items[0] ?? null),
      last: onList((items) => items.at(-1) ?? null),
      rest: onList((items) => items.slice(1)),
      initial: onList((items) => items.slice(0, -1)),
      reverse: onList((items) => items.toReversed()),
      uniq: onList(unique),
      compact: onList((items, budget) => {
        budget.step(items.length);
        return items.filter(isTruthy);
      }),
      without: variadic(["any"], "any", ([items, ...unwanted], budget) =>
        listOf(items).filter((item) => !has(unwanted, item, budget)),
      ),
      has: fixed(
        ["any", "any"],
        ([item, items], budget) => items !== null && has(listOf(items), item, budget),
      ),
      slice: variadic(["any"], "any", ([value, from, to]) => {
        const items = listOf(value);
        if (items.length === 0) return null;
        const start = Number(toInteger(from ?? 0n));
        const end = to === undefined ? items.length : Number(toInteger(to));
        if (start < 0 || start > end || end > items.length) throw new Error("slice index out of bounds");
        return typed(items.slice(start, end), typeName(items));
      }),
      chunk: fixed(["int", "any"], ([count, value], budget) => {
        const [size, items] = [Number(count), listOf(value)];
        if (size < 1) throw new Error("the size must be positive");
        budget.allocate(items.length * ITEM_BYTES);
        const chunks = Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
          items.slice(index * size, (index + 1) * size),
        );
        return typed(chunks, "[][]interface {}");
      }),
    }),
  };
}
