import { Fault } from "./errors.ts";
import type { ParameterType, TemplateFunction } from "./function.ts";
import type { Constant } from "./syntax.ts";
import { isMap, typeName, type Value } from "./values.ts";

/** A value, or `undefined` for one that is missing. */
export type Evaluated = Value | undefined;

export interface CallSite {
  offset: number;
  functionName: string;
}

export function checkArgumentCount(callee: TemplateFunction, count: number, site: CallSite): void {
  const wanted = callee.parameters.length;
  if (callee.rest ? count >= wanted : count === wanted) return;
  const detail = `want ${callee.rest ? "at least " : ""}${wanted}, got ${count}`;
  throw new Fault("wrong number of arguments", site.offset, detail, site);
}

export function constantAs(type: ParameterType, constant: Constant): Evaluated {
  if (type === "int" && constant.int !== undefined) return constant.int;
  if (type === "float" && constant.float !== undefined) return constant.float;
  if (constant.value === undefined) {
    throw new Fault("invalid operand", constant.offset, "the number overflows int");
  }
  return constant.value ?? undefined;
}

const ACCEPTS: Readonly<Record<ParameterType, (value: Value) => boolean>> = {
  any: () => true,
  string: (value) => typeof value === "string",
  int: (value) => typeof value === "bigint",
  float: (value) => typeof value === "number",
  bool: (value) => typeof value === "boolean",
  map: isMap,
  list: Array.isArray,
};

export function checkArgument(type: ParameterType, value: Evaluated, site: CallSite): Value {
  if (value === undefined) {
    if (type === "any") return null;
    if (type === "map") return new Map();
    if (type === "list") return [];
  } else if (ACCEPTS[type](value)) return value;
  const found = value === undefined ? "a missing value" : typeName(value);
  throw new Fault("wrong argument type", site.offset, `expected ${type}; got ${found}`, site);
}
