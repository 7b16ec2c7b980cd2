import { setImmediate } from "node:timers/promises";
import type { CallSite } from "./arguments.ts";
import { CustomFunctionError } from "./convert.ts";
import { Fault } from "./errors.ts";
import { type CallContext, ITEM_BYTES, LimitError, type TemplateFunction } from "./function.ts";
import { type Limits, RenderBudget } from "./limits.ts";
import { isMap, type Value } from "./values.ts";

const STEPS_BETWEEN_PAUSES = 4096;
const BYTES_PER_STEP = 128;

export interface FunctionTable {
  get(name: string): TemplateFunction | undefined;
  has(name: string): boolean;
}

/** What one render shares among all the templates that it enters, and its accounting. */
export class Run {
  readonly functions: FunctionTable;
  readonly limits: Limits;
  readonly budget: RenderBudget;
  readonly #signal: AbortSignal | undefined;
  readonly #chargedItems = new WeakMap<object, number>();
  #nextPause = STEPS_BETWEEN_PAUSES;

  constructor(functions: FunctionTable, limits: Limits, signal: AbortSignal | undefined) {
    this.functions = functions;
    this.limits = limits;
    this.budget = new RenderBudget(limits);
    this.#signal = signal;
  }

  /** Charges a step. Await the result: now and then it gives the event loop a turn. */
  tick(): Promise<void> | undefined {
    this.#signal?.throwIfAborted();
    this.budget.step();
    if (this.budget.steps < this.#nextPause) return undefined;
    this.#nextPause = this.budget.steps + STEPS_BETWEEN_PAUSES;
    return setImmediate();
  }

  /** Charges for the length of each string. */
  chargeReading(values: Iterable<Value>): void {
    for (const value of values) {
      if (typeof value === "string") this.budget.step(value.length / BYTES_PER_STEP);
    }
  }

  async call(callee: TemplateFunction, args: Value[], context: CallContext, site: CallSite): Promise<Value> {
    try {
      await this.tick();
      if ("free" in callee) return await callee.call(context, args);
      for (const arg of args) if (typeof arg === "string") this.budget.checkArgument(arg.length);
      this.chargeReading(args);
      const result = await callee.call(context, args);
      this.#chargeResult(result, args);
      return result;
    } catch (error) {
      throw callFault(error, site);
    }
  }

  /** A collection is charged for its growth only, so `set` in a loop stays linear. */
  #chargeResult(result: Value, args: Value[]): void {
    if (typeof result === "string" && !args.includes(result)) this.budget.allocate(result.length);
    if (!Array.isArray(result) && !isMap(result)) return;
    const items = 1 + (isMap(result) ? result.size : result.length);
    this.budget.allocate((items - (this.#chargedItems.get(result) ?? 0)) * ITEM_BYTES);
    this.#chargedItems.set(result, items);
  }
}

function callFault(error: unknown, site: CallSite): Fault {
  if (error instanceof Fault) return error;
  const detail = error instanceof Error ? error.message : String(error);
  if (error instanceof LimitError) return new Fault("limit exceeded", site.offset, detail, site);
  const cause = error instanceof CustomFunctionError ? { cause: error.cause } : {};
  return new Fault("function failed", site.offset, detail, { ...site, ...cause });
}
