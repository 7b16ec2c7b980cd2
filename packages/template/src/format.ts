import type { Budget } from "./function.ts";
import { measureRunes } from "./quote.ts";
import { isMap, sortedEntries, typeName, type Value } from "./values.ts";
import { type Directive, formatScalar, pad, truncate } from "./verbs.ts";

const PLAIN: Directive = { verb: "v" };
/** Go's own bound on widths and precisions. */
const MAX_WIDTH = 1_000_000;

/** Go's `%v`. */
export function formatValue(value: Value, budget: Budget): string {
  return typeof value === "string" ? value : formatArgument(value, PLAIN, budget);
}

/** Go's `fmt.Sprint`: a space goes between two operands when neither is a string. */
export function sprint(args: readonly Value[], budget: Budget): string {
  const parts = args.map((arg, index) => {
    const spaced = index > 0 && typeof arg !== "string" && typeof args[index - 1] !== "string";
    return (spaced ? " " : "") + formatArgument(arg, PLAIN, budget);
  });
  return parts.join("");
}

/** Go's `fmt.Sprintf`, with its `%!` notes for a format that does not fit the arguments. */
export function sprintf(format: string, args: readonly Value[], budget: Budget): string {
  return new FormatReader(format, args, budget).run();
}

function formatArgument(value: Value, directive: Directive, budget: Budget): string {
  const { verb } = directive;
  if (verb === "T" || (value === null && verb === "v")) {
    const name = typeName(value);
    const text = pad(value === null ? name : truncate(name, directive), directive);
    budget.allocate(text.length);
    return text;
  }
  if (value === null || verb === "p" || verb === "w") return badVerb(value, directive, budget);
  return formatNested(value, directive, budget, 0);
}

function badVerb(value: Value, directive: Directive, budget: Budget): string {
  if (value === null) return `%!${directive.verb}(<nil>)`;
  const shown = formatNested(value, { ...directive, verb: "v" }, budget, 0);
  return `%!${directive.verb}(${typeName(value)}=${shown})`;
}

function formatNested(value: Value, directive: Directive, budget: Budget, depth: number): string {
  budget.visit(depth);
  const { goSyntax } = directive;
  if (value === null) return goSyntax ? "interface {}(nil)" : "<nil>";
  if (!Array.isArray(value) && !isMap(value)) {
    budget.step(extraSteps(value, directive));
    const text = formatScalar(value, directive) ?? badVerb(value, directive, budget);
    budget.allocate(text.length);
    return text;
  }
  const nested = (item: Value): string => formatNested(item, directive, budget, depth + 1);
  const items = isMap(value)
    ? sortedEntries(value).map(([key, item]) => `${nested(key)}:${nested(item)}`)
    : value.map(nested);
  if (goSyntax) return `${typeName(value)}{${items.join(", ")}}`;
  return `${isMap(value) ? "map" : ""}[${items.join(" ")}]`;
}

/** Escaping works byte by byte, and exact rounding needs big integers. Both are charged first. */
function extraSteps(value: Value, { verb, goSyntax, space, precision }: Directive): number {
  if (typeof value === "number") return verb === "v" && precision === undefined ? 0 : 32;
  if (typeof value !== "string" || !(goSyntax || "qxX".includes(verb))) return 0;
  return space ? value.length * 2 : value.length / 4;
}

class FormatReader {
  readonly #format: string;
  readonly #args: readonly Value[];
  readonly #budget: Budget;
  #output = "";
  #position = 0;
  #nextArgument = 0;
  #reordered = false;
  #badIndex = false;

  constructor(format: string, args: readonly Value[], budget: Budget) {
    this.#format = format;
    this.#args = args;
    this.#budget = budget;
  }

  run(): string {
    for (;;) {
      const text = this.#take(/[^%]*/y);
      this.#output += text;
      if (!this.#take(/%/y)) break;
      this.#budget.step();
      this.#write(this.#directive());
    }
    const extra = this.#reordered ? [] : this.#args.slice(this.#nextArgument);
    if (extra.length === 0) return this.#output;
    const shown = extra.map((arg) =>
      arg === null ? "<nil>" : `${typeName(arg)}=${formatArgument(arg, PLAIN, this.#budget)}`,
    );
    return `${this.#output}%!(EXTRA ${shown.join(", ")})`;
  }

  #take(pattern: RegExp): string {
    pattern.lastIndex = this.#position;
    const text = pattern.exec(this.#format)?.[0] ?? "";
    this.#position += text.length;
    return text;
  }

  #directive(): Directive {
    this.#badIndex = false;
    const flags = this.#take(/[#0+\- ]*/y);
    const directive: Directive = {
      verb: "",
      plus: flags.includes("+"),
      minus: flags.includes("-"),
      sharp: flags.includes("#"),
      space: flags.includes(" "),
      zero: flags.includes("0"),
    };
    let afterIndex = this.#width(directive);
    if (this.#take(/\.(?=[^])/y)) {
      this.#badIndex ||= afterIndex;
      afterIndex = this.#precision(directive);
    }
    if (!afterIndex) this.#argumentIndex();
    const ahead = this.#format.slice(this.#position, this.#position + 4);
    directive.verb = ahead.slice(0, measureRunes(ahead, 1).length);
    this.#position += directive.verb.length;
    if (directive.verb !== "v" && directive.verb !== "w") return directive;
    return { ...directive, goSyntax: flags.includes("#"), sharp: false, plus: false };
  }

  /** Like `#precision`, tells whether an `[n]` was read that no `*` used. */
  #width(directive: Directive): boolean {
    const afterIndex = this.#argumentIndex();
    if (!this.#take(/\*/y)) {
      directive.width = this.#number();
      this.#badIndex ||= afterIndex && directive.width !== undefined;
      return afterIndex;
    }
    const width = this.#numberFromArgument();
    if (width === undefined) this.#output += "%!(BADWIDTH)";
    else directive.width = Math.abs(width);
    if (width !== undefined && width < 0) directive.minus = true;
    return false;
  }

  #precision(directive: Directive): boolean {
    const afterIndex = this.#argumentIndex();
    if (!this.#take(/\*/y)) {
      directive.precision = this.#number() ?? 0;
      return afterIndex;
    }
    const precision = this.#numberFromArgument();
    if (precision === undefined || precision < 0) this.#output += "%!(BADPREC)";
    else directive.precision = precision;
    return false;
  }

  #number(): number | undefined {
    const digits = this.#take(/\d*/y);
    if (Number(digits.slice(0, -1)) <= MAX_WIDTH) return digits ? Number(digits) : undefined;
    this.#position = this.#format.length;
    return undefined;
  }

  #numberFromArgument(): number | undefined {
    if (this.#nextArgument >= this.#args.length) return undefined;
    const arg = this.#args[this.#nextArgument++];
    return typeof arg === "bigint" && Math.abs(Number(arg)) <= MAX_WIDTH ? Number(arg) : undefined;
  }

  #argumentIndex(): boolean {
    if (!this.#take(/\[/y)) return false;
    this.#reordered = true;
    const remaining = this.#format.length - this.#position;
    const inside = remaining < 2 ? "" : this.#take(/[^\]]*\]/y);
    if (inside === "") this.#budget.step(remaining);
    const wellFormed = /^\d+\]$/.test(inside);
    const index = wellFormed ? parseInt(inside, 10) - 1 : -1;
    if (index >= 0 && index < this.#args.length) this.#nextArgument = index;
    else this.#badIndex = true;
    return wellFormed;
  }

  #write(directive: Directive): void {
    const { verb } = directive;
    const arg = this.#args[this.#nextArgument];
    if (verb === "") this.#output += "%!(NOVERB)";
    else if (verb === "%") this.#output += "%";
    else if (this.#badIndex) this.#output += `%!${verb}(BADINDEX)`;
    else if (arg === undefined) this.#output += `%!${verb}(MISSING)`;
    else {
      this.#output += formatArgument(arg, directive, this.#budget);
      this.#nextArgument += 1;
    }
  }
}
