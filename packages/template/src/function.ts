import type { Value, ValueMap } from "./values.ts";

/** What a function receives for each declared parameter type. */
export interface ParameterValues {
  /** `interface{}`. A missing value arrives as nil. */
  any: Value;
  /** Bytes. Nil and missing values are refused. */
  string: string;
  /** The constant `2.0` converts; a float from elsewhere is refused. */
  int: bigint;
  /** The constant `2` converts; an integer from elsewhere is refused. */
  float: number;
  bool: boolean;
  /** `map[string]interface{}`. A missing value arrives as an empty map. */
  map: ValueMap;
  /** `[]interface{}`. A missing value arrives as an empty list. */
  list: Value[];
}

export type ParameterType = keyof ParameterValues;

/** The limits of one render. Each method throws `LimitError` once its limit is passed. */
export interface Budget {
  /** Charge work before doing it: about one step per item handled. */
  step(count?: number | bigint): void;
  /** Charge bytes before allocating them: a string's length, or `ITEM_BYTES` per item. */
  allocate(bytes: number | bigint): void;
  /** Call for each value met in a recursive walk: costs a step, and stops at cycles. */
  visit(depth: number): void;
}

export const ITEM_BYTES = 16;

/**
 * The executor itself charges for the top level of each result, and for the length of string
 * arguments. A function charges only what can be much larger than its arguments.
 */
export interface CallContext extends Budget {
  /** Renders a defined template. */
  include(name: string, dot: Value): Promise<string>;
  /** Parses and renders `source`, which sees the defined templates and the functions. */
  tpl(source: string, dot: Value): Promise<string>;
}

/** To fail, throw any `Error`: its message is shown in `message` but never in `safeMessage`. */
export interface TemplateFunction {
  readonly parameters: readonly ParameterType[];
  /** The type of further arguments, if the function is variadic. */
  readonly rest?: ParameterType;
  /** Assumes: the arguments have been checked against `parameters` and `rest`. */
  call(context: CallContext, args: Value[]): Value | Promise<Value>;
}

type Arguments<Types extends readonly ParameterType[]> = {
  -readonly [Index in keyof Types]: ParameterValues[Types[Index]];
};

/** `fixed(["int", "string"], ([count, text], context) => ...)` */
export function fixed<const Types extends readonly ParameterType[]>(
  parameters: Types,
  body: (args: Arguments<Types>, context: CallContext) => Value | Promise<Value>,
): TemplateFunction {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the executor checked the types
  return { parameters, call: (context, args) => body(args as Arguments<Types>, context) };
}

/** `variadic(["string"], "any", ([format, ...values], context) => ...)` */
export function variadic<const Types extends readonly ParameterType[], Rest extends ParameterType>(
  parameters: Types,
  rest: Rest,
  body: (
    args: [...Arguments<Types>, ...ParameterValues[Rest][]],
    context: CallContext,
  ) => Value | Promise<Value>,
): TemplateFunction {
  type Checked = Parameters<typeof body>[0];
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the executor checked the types
  return { parameters, rest, call: (context, args) => body(args as Checked, context) };
}

/** Ends the render. A function that turns failures into values must let this one through. */
export class LimitError extends Error {
  override readonly name = "LimitError";
}
