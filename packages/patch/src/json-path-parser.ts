import { JsonPathError, PatchLimitError } from "./errors.ts";

const MAX_LENGTH = 4096;

export type Operator = "==" | "!=" | "<" | "<=" | ">" | ">=";
export type Operand = Step[] | string | number | bigint | boolean;

export type Step = { column: number } & (
  | { type: "field"; name: string }
  | { type: "children" | "descendants" }
  | { type: "index"; index: number }
  | { type: "slice"; start: number; end: number | undefined; stride: number }
  | { type: "union"; branches: Step[][] }
  | { type: "filter"; left: Operand; comparison?: { operator: Operator; right: Operand } }
);

const NAME = /(?:\\.|[^\s.,[\]$@{}\\])+/y;
const NAME_IN_FILTER = /(?:\\.|[^\s.,[\]$@{}\\!<>=)])+/y;

class Parser {
  readonly #text: string;
  /** How much of the whole expression comes before `text`. */
  readonly #offset: number;
  #position = 0;

  constructor(text: string, offset: number) {
    this.#text = text;
    this.#offset = offset;
  }

  parse(): Step[] {
    const steps = this.#steps(false);
    if (this.#position < this.#text.length) this.#fail("expected . or [, as in .data.key, with no braces");
    return steps;
  }

  get #column(): number {
    return this.#offset + this.#position + 1;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#position;
    const found = pattern.exec(this.#text)?.[0];
    this.#position += found?.length ?? 0;
    return found;
  }

  #steps(inFilter: boolean): Step[] {
    const steps: Step[] = [];
    for (;;) {
      this.#take(/[\s$@]*/y);
      const column = this.#column;
      if (this.#take(/\.\./y)) {
        if (steps.at(-1)?.type === "descendants") this.#fail(".. cannot follow ..");
        steps.push({ type: "descendants", column });
        if (this.#take(/(?=[\p{L}\p{N}_])/uy) !== undefined) steps.push(this.#field(inFilter));
      } else if (this.#take(/\./y)) steps.push(this.#field(inFilter));
      else if (this.#take(/\[\?\(/y)) {
        if (inFilter) this.#fail("a filter cannot hold another");
        steps.push(this.#filter(column));
      } else if (this.#take(/\[/y)) steps.push(this.#union(column));
      else return steps;
    }
  }

  #field(inFilter: boolean): Step {
    const column = this.#column;
    const name = this.#take(inFilter ? NAME_IN_FILTER : NAME) ?? this.#fail("expected a key");
    return name === "*"
      ? { type: "children", column }
      : { type: "field", name: name.replaceAll("\\", ""), column };
  }

  #union(column: number): Step {
    const branches: Step[][] = [];
    do {
      this.#take(/ */y);
      branches.push(this.#subscript());
    } while (this.#take(/ *,/y));
    if (!this.#take(/ *\]/y)) this.#fail("expected ]");
    return { type: "union", branches, column };
  }

  #subscript(): Step[] {
    const column = this.#column;
    // kubectl reads a quoted key as a path, so a dot in it needs its backslash too.
    const quoted = this.#take(/'[^'[\]]*'/y);
    if (quoted) return new Parser(`.${quoted.slice(1, -1)}`, column - 1).parse();
    const range = this.#take(/\*|(?:-?\d+)?(?::(?:-?\d+)?){0,2}/y);
    if (!range) this.#fail("expected an index, a range, * or a key in single quotes");
    if (/^-?\d+$/.test(range)) return [{ type: "index", index: Number(range), column }];
    const bounds = range === "*" ? [] : range.split(":").map((bound) => (bound ? Number(bound) : undefined));
    const [start = 0, end, stride = 1] = bounds;
    if (stride <= 0) this.#fail("the step of a range must be above 0");
    return [{ type: "slice", start, end, stride, column }];
  }

  #filter(column: number): Step {
    const left = this.#operand();
    const operator = this.#take(/\s*(?:[=!]=|[<>]=?)/y)?.trim() as Operator | undefined;
    const comparison = operator && { operator, right: this.#operand() };
    if (!this.#take(/\s*\)\]/y)) this.#fail("expected )] or one of == != < <= > >=");
    return { type: "filter", left, comparison, column };
  }

  #operand(): Operand {
    this.#take(/\s*/y);
    if (this.#take(/(?=[@$.[])/y) !== undefined) return this.#steps(true);
    const quoted = this.#take(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/y);
    if (quoted) return this.#unquote(quoted);
    const word = this.#take(/true|false|[-+]?\d+(?:\.\d*)?/y);
    if (!word) this.#fail("expected a path such as @.name, a quoted string, a number, true or false");
    if (word === "true" || word === "false") return word === "true";
    return word.includes(".") ? Number(word) : BigInt(word);
  }

  #unquote(quoted: string): string {
    const body = quoted
      .slice(1, -1)
      .replaceAll(/\\.|"/g, (part) => ({ '"': '\\"', "\\'": "'" })[part] ?? part);
    try {
      return JSON.parse(`"${body}"`) as string;
    } catch {
      this.#fail("the string has an unknown escape");
    }
  }

  #fail(problem: string): never {
    throw new JsonPathError("Syntax", problem, this.#column);
  }
}

export function parseJsonPath(expression: string): Step[] {
  if (expression.length > MAX_LENGTH) {
    throw new PatchLimitError(`A JSONPath may have at most ${MAX_LENGTH} characters`);
  }
  if (!expression.trim()) throw new JsonPathError("Syntax", "it is empty; $ is the whole value", 1);
  return new Parser(expression, 0).parse();
}
