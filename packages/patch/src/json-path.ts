import { getField, isRecord } from "@keelson/core";
import { MAX_DEPTH } from "./depth.ts";
import { JsonPathError, PatchLimitError } from "./errors.ts";
import { type Operand, type Operator, parseJsonPath, type Step } from "./json-path-parser.ts";

/** Unions and `..` multiply matches, so a short expression can ask for any amount of work. */
const MAX_VISITS = 1_000_000;

type StepOf<T> = Extract<Step, { type: T }>;

class Search {
  #visits = 0;

  follow(steps: readonly Step[], start: unknown[]): unknown[] {
    return steps.reduce((values, step) => this.#step(step, values), start);
  }

  #step(step: Step, values: unknown[]): unknown[] {
    this.#visit(values.length + 1);
    switch (step.type) {
      case "field": {
        const found = values.map((value) => (isRecord(value) ? getField(value, step.name) : undefined));
        const present = found.filter((value) => value !== undefined);
        if (present.length > 0 || values.length === 0) return present;
        throw new JsonPathError("NotFound", `there is no key "${step.name}"`, step.column);
      }
      case "children":
        return values.flatMap((value) => this.#childrenOf(value));
      case "descendants": {
        const found: unknown[] = [];
        for (const value of values) this.#descend(value, found, 0);
        return found;
      }
      case "union":
        return step.branches.flatMap((branch) => this.follow(branch, values));
      case "index":
      case "slice":
        return values.flatMap((value) => (value === null ? [] : select(this.#listAt(step, value), step)));
      case "filter":
        return values.flatMap((value) =>
          this.#listAt(step, value).filter((item) => this.#passes(item, step)),
        );
    }
  }

  #visit(count: number): void {
    this.#visits += count;
    if (this.#visits > MAX_VISITS)
      throw new PatchLimitError(`A JSONPath may visit at most ${MAX_VISITS} values`);
  }

  #listAt(step: Step, value: unknown): unknown[] {
    if (!Array.isArray(value)) throw new JsonPathError("WrongType", "the value is not a list", step.column);
    this.#visit(step.type === "index" ? 1 : value.length);
    return value;
  }

  /** Maps are read in the order of their keys, so that the first match does not depend on who wrote them. */
  #childrenOf(value: unknown): unknown[] {
    let children: unknown[] = [];
    if (Array.isArray(value)) children = value;
    else if (isRecord(value)) {
      const keys = Object.keys(value).toSorted();
      children = keys.map((key) => value[key]).filter((child) => child !== undefined);
    }
    this.#visit(children.length);
    return children;
  }

  #descend(value: unknown, found: unknown[], depth: number): void {
    if (depth > MAX_DEPTH) throw new PatchLimitError(`.. searches at most ${MAX_DEPTH} levels deep`);
    const children = this.#childrenOf(value);
    if (children.length > 0) found.push(value);
    for (const child of children) this.#descend(child, found, depth + 1);
  }

  #passes(item: unknown, { left, comparison, column }: StepOf<"filter">): boolean {
    if (!comparison) return this.#exists(left, item);
    const lefts = this.#resolve(left, item);
    const rights = this.#resolve(comparison.right, item);
    if (lefts.length === 0 || rights.length === 0) return false;
    if (lefts.length > 1 || rights.length > 1) {
      throw new JsonPathError("WrongType", "a filter compares one value at a time", column);
    }
    return compare(lefts[0], comparison.operator, rights[0], column);
  }

  #exists(operand: Operand, item: unknown): boolean {
    try {
      return this.#resolve(operand, item).length > 0;
    } catch (error) {
      if (error instanceof JsonPathError) return false;
      throw error;
    }
  }

  #resolve(operand: Operand, item: unknown): unknown[] {
    return Array.isArray(operand) ? this.follow(operand, [item]) : [operand];
  }
}

function select(list: unknown[], step: StepOf<"index" | "slice">): unknown[] {
  const place = (index: number): number => (index < 0 ? index + list.length : index);
  const start = place(step.type === "index" ? step.index : step.start);
  const end = step.type === "index" ? start + 1 : place(step.end ?? list.length);
  if (start === end) return [];
  if (start < 0 || start > end || end > list.length) {
    throw new JsonPathError("NotFound", "the index is outside the list", step.column);
  }
  return list.slice(start, end).filter((_, offset) => step.type === "index" || offset % step.stride === 0);
}

function isNumber(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

function compare(left: unknown, operator: Operator, right: unknown, column: number): boolean {
  const isEquality = operator === "==" || operator === "!=";
  let order: number;
  if (isNumber(left) && isNumber(right)) order = Number(left > right) - Number(left < right);
  else if (typeof left === "string" && typeof right === "string")
    order = Number(left > right) - Number(left < right);
  else if (typeof left === "boolean" && typeof right === "boolean" && isEquality)
    order = Number(left !== right);
  else throw new JsonPathError("WrongType", `${operator} cannot compare values of these types`, column);
  return {
    "==": order === 0,
    "!=": order !== 0,
    "<": order < 0,
    "<=": order <= 0,
    ">": order > 0,
    ">=": order >= 0,
  }[operator];
}

/**
 * Parses kubectl's JSONPath, without its braces. The function gives every match, as parts of its argument and
 * not copies. There is at least one: a missing key or no match throws `JsonPathError`.
 */
export function compileJsonPath(expression: string): (value: unknown) => unknown[] {
  const steps = parseJsonPath(expression);
  return (value) => {
    const matches = new Search().follow(steps, [value]);
    if (matches.length === 0)
      throw new JsonPathError("NotFound", "nothing matches", steps.at(-1)?.column ?? 1);
    return matches;
  };
}

/** `compileJsonPath(expression)(value)`. */
export function jsonPath(value: unknown, expression: string): unknown[] {
  return compileJsonPath(expression)(value);
}
