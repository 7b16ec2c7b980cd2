import { type Budget, fixed, ITEM_BYTES, variadic } from "../function.ts";
import { GoObject, isMap, isTruthy, toText, typed, typeName, type Value } from "../values.ts";
import { type Family, withMustForms } from "./family.ts";

export function deepEqual(a: Value, b: Value, budget: Budget, depth: number = 0): boolean {
  budget.visit(depth);
  if (typeof a === "string") budget.step(a.length >> 10);
  if (a === b) return true;
  if (typeof a !== "object" || typeName(a) !== typeName(b)) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    return (
      a.length === b.length && a.every((item, index) => deepEqual(item, b[index] ?? null, budget, depth + 1))
    );
  }
  if (!isMap(a) || !isMap(b))
    return a instanceof GoObject && b instanceof GoObject && a.toString() === b.toString();
  if (a.size !== b.size) return false;
  for (const [key, item] of a) {
    const other = b.get(key);
    if (other === undefined || !deepEqual(item, other, budget, depth + 1)) return false;
  }
  return true;
}

function deepCopy(value: Value, budget: Budget, depth: number): Value {
  budget.visit(depth);
  budget.allocate(ITEM_BYTES);
  const copy = (item: Value): Value => deepCopy(item, budget, depth + 1);
  if (Array.isArray(value)) return typed(value.map(copy), typeName(value));
  if (!isMap(value)) return value;
  return typed(new Map(Array.from(value, ([key, item]) => [key, copy(item)])), typeName(value));
}

export function kindOf(value: Value): string {
  if (value === null) return "invalid";
  if (Array.isArray(value)) return "slice";
  if (isMap(value)) return "map";
  if (!(value instanceof GoObject) || value.typeName === "complex128") return typeName(value);
  return value.typeName.startsWith("*") ? "ptr" : "struct";
}

/** There is one integer type here, which answers to both of its Go names. */
function isNamed(wanted: string, actual: string): boolean {
  return wanted === actual || (wanted === "int64" && actual === "int");
}

export function inspectionFunctions(): Family {
  return {
    default: variadic(["any"], "any", ([fallback, given = null]) => (isTruthy(given) ? given : fallback)),
    empty: fixed(["any"], ([value]) => !isTruthy(value)),
    coalesce: variadic([], "any", (values) => values.find(isTruthy) ?? null),
    all: variadic([], "any", (values) => values.every(isTruthy)),
    any: variadic([], "any", (values) => values.some(isTruthy)),
    ternary: fixed(["any", "any", "bool"], ([yes, no, condition]) => (condition ? yes : no)),
    fail: fixed(["string"], ([message]) => {
      throw new Error(toText(message));
    }),
    required: fixed(["string", "any"], ([message, value]) => {
      if (value === null || value === "") throw new Error(toText(message));
      return value;
    }),
    typeOf: fixed(["any"], ([value]) => typeName(value)),
    typeIs: fixed(["string", "any"], ([type, value]) => isNamed(type, typeName(value))),
    typeIsLike: fixed(
      ["string", "any"],
      ([type, value]) => isNamed(type, typeName(value)) || `*${type}` === typeName(value),
    ),
    kindOf: fixed(["any"], ([value]) => kindOf(value)),
    kindIs: fixed(["string", "any"], ([kind, value]) => isNamed(kind, kindOf(value))),
    deepEqual: fixed(["any", "any"], ([a, b], budget) => deepEqual(a, b, budget)),
    ...withMustForms({
      deepCopy: fixed(["any"], ([value], budget) => {
        if (value === null) throw new Error("cannot copy nil");
        return deepCopy(value, budget, 0);
      }),
    }),
  };
}
