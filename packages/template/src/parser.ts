import { Fault, syntaxFault } from "./errors.ts";
import { type Token, tokenize } from "./lexer.ts";
import { type Limits, MAX_SYNTAX_DEPTH } from "./limits.ts";
import { parseCharacter, parseNumber, parseString } from "./literals.ts";
import { Scope } from "./scope.ts";
import type { Command, Control, Node, Operand, ParsedTemplate, Pipeline } from "./syntax.ts";
import { fromText } from "./values.ts";

export const KEYWORDS: ReadonlySet<string> = new Set(
  "block break continue define else end false if nil range template true with".split(" "),
);

interface FunctionNames {
  has(name: string): boolean;
}

/** Throws only `Fault`, and takes time in proportion to the source's length. */
export function parse(source: string, functions: FunctionNames, limits: Limits): ParsedTemplate {
  if (Buffer.byteLength(source) > limits.maxSourceBytes) {
    const detail = `source of more than ${limits.maxSourceBytes} bytes (maxSourceBytes)`;
    throw new Fault("limit exceeded", 0, detail);
  }
  return new Parser(source, functions).parse();
}

export function isBlank(nodes: readonly Node[]): boolean {
  return nodes.every((node) => node.type === "text" && /^[ \t-\r]*$/.test(node.bytes));
}

class Parser {
  readonly #tokens: Token[];
  readonly #eof: Token;
  readonly #functions: FunctionNames;
  readonly #definitions = new Map<string, Node[]>();
  readonly #functionsUsed = new Set<string>();
  #position = 0;
  #depth = 0;
  #scope = new Scope(null);
  #inRange = false;

  constructor(source: string, functions: FunctionNames) {
    this.#tokens = tokenize(source);
    this.#eof = { type: "eof", text: "", offset: source.length };
    this.#functions = functions;
  }

  parse(): ParsedTemplate {
    const root = this.#list();
    if (this.#peek() !== this.#eof) throw unexpected(this.#peek(), "template");
    return { root, definitions: this.#definitions, functionsUsed: this.#functionsUsed };
  }

  /** The very next token, which may be a space. */
  #adjacent(): Token {
    return this.#tokens[this.#position] ?? this.#eof;
  }

  #peek(): Token {
    while (this.#adjacent().type === "space") this.#position += 1;
    return this.#adjacent();
  }

  #next(): Token {
    const token = this.#peek();
    this.#position += 1;
    return token;
  }

  #accept(text: string): boolean {
    const found = this.#peek().text === text;
    if (found) this.#position += 1;
    return found;
  }

  #close(context: string): void {
    const token = this.#next();
    if (token.type !== "close") throw unexpected(token, context);
  }

  #end(opener: Token): void {
    if (this.#peek() === this.#eof) throw syntaxFault(opener.offset, `${opener.text} has no {{end}}`);
    if (!this.#accept("end")) throw unexpected(this.#peek(), opener.text);
    this.#close("end");
  }

  #nested<Result>(at: Token, read: () => Result): Result {
    if (++this.#depth > MAX_SYNTAX_DEPTH) {
      throw new Fault("limit exceeded", at.offset, `nested more than ${MAX_SYNTAX_DEPTH} deep`);
    }
    const result = read();
    this.#depth -= 1;
    return result;
  }

  /** Stops at the end of the source, or at the word `end` or `else`. */
  #list(): Node[] {
    const nodes: Node[] = [];
    while (this.#peek() !== this.#eof) {
      const { type, text, offset } = this.#next();
      if (type === "text") {
        nodes.push({ type, offset, bytes: fromText(text) });
        continue;
      }
      const first = this.#peek();
      if (first.text === "end" || first.text === "else") break;
      if (this.#depth === 0 && this.#accept("define")) {
        const name = this.#templateName("define");
        this.#close("define");
        this.#define(first, name);
      } else nodes.push(this.#action());
    }
    return nodes;
  }

  #action(): Node {
    const first = this.#peek();
    const { text, offset } = first;
    switch (text) {
      case "if":
      case "with":
      case "range":
        return this.#nested(first, () => this.#control(text));
      case "break":
      case "continue":
        this.#next();
        this.#close(text);
        if (!this.#inRange) throw syntaxFault(offset, `{{${text}}} outside {{range}}`);
        return { type: text, offset };
      case "template":
      case "block": {
        this.#next();
        const name = this.#templateName(text);
        const bare = text === "template" && this.#peek().type === "close";
        const pipeline = bare ? undefined : this.#pipeline(text);
        this.#close(text);
        if (text === "block") this.#define(first, name);
        return { type: "template", offset, name, pipeline };
      }
      default: {
        const pipeline = this.#pipeline("command");
        this.#close("command");
        return { type: "action", offset, pipeline };
      }
    }
  }

  #control(type: Control["type"]): Control {
    const opener = this.#next();
    const mark = this.#scope.mark();
    const pipeline = this.#pipeline(type);
    this.#close(type);
    const wasInRange = this.#inRange;
    this.#inRange ||= type === "range";
    const body = this.#list();
    this.#inRange = wasInRange;
    let otherwise: Node[] = [];
    if (!this.#accept("else")) this.#end(opener);
    else if (type !== "range" && this.#peek().text === type) otherwise = [this.#action()];
    else {
      this.#close("else");
      otherwise = this.#list();
      this.#end(opener);
    }
    this.#scope.release(mark);
    return { type, offset: opener.offset, pipeline, body, otherwise };
  }

  #templateName(context: string): string {
    const token = this.#next();
    if (token.type !== "string") throw unexpected(token, context);
    return parseString(token);
  }

  #define(opener: Token, name: string): void {
    const outer = { scope: this.#scope, inRange: this.#inRange };
    this.#scope = new Scope(null);
    this.#inRange = false;
    const body = this.#nested(opener, () => this.#list());
    this.#end(opener);
    this.#scope = outer.scope;
    this.#inRange = outer.inRange;
    if (isBlank(body) && this.#definitions.has(name)) return;
    if (!isBlank(this.#definitions.get(name) ?? [])) {
      throw syntaxFault(opener.offset, `multiple definition of template "${name}"`);
    }
    this.#definitions.set(name, body);
  }

  #pipeline(context: string): Pipeline {
    const { offset } = this.#peek();
    const { variables, assigns } = this.#declarations(context);
    for (const name of variables) this.#scope.declare(name, null);
    const commands: Command[] = [];
    while (!this.#atPipelineEnd()) {
      const command = this.#command();
      const { type, offset: at } = command.head;
      if (commands.length > 0 && (type === "constant" || type === "dot")) {
        throw syntaxFault(at, `non executable command in pipeline stage ${commands.length + 1}`);
      }
      commands.push(command);
    }
    if (commands.length === 0) throw syntaxFault(offset, `missing value for ${context}`);
    return { type: "pipeline", offset, variables, assigns, commands };
  }

  #atPipelineEnd(): boolean {
    return this.#peek().type === "close" || this.#peek().text === ")";
  }

  #declarations(context: string): Pick<Pipeline, "variables" | "assigns"> {
    const variables: string[] = [];
    while (this.#peek().type === "variable") {
      const start = this.#position;
      const variable = this.#next();
      const { text } = this.#next();
      if (text !== "=" && text !== ":=" && text !== ",") {
        this.#position = start;
        break;
      }
      variables.push(variable.text);
      if (text !== ",") return { variables, assigns: text === "=" };
      if (context !== "range" || variables.length > 1) {
        throw syntaxFault(variable.offset, `too many declarations in ${context}`);
      }
      if (this.#peek().type !== "variable") throw unexpected(this.#peek(), "range variables");
    }
    return { variables, assigns: false };
  }

  #command(): Command {
    const command: Command = { head: this.#operand(), args: [] };
    for (;;) {
      const spaced = this.#adjacent().type === "space";
      if (this.#atPipelineEnd() || this.#accept("|")) return command;
      if (!spaced) throw unexpected(this.#peek(), "operand");
      command.args.push(this.#operand());
    }
  }

  #operand(): Operand {
    const first = this.#peek();
    const { offset } = first;
    const implicitDot = isField(first);
    const receiver: Operand = implicitDot ? { type: "dot", offset } : this.#term();
    const fields: string[] = [];
    while (isField(this.#adjacent())) fields.push(fromText(this.#next().text.slice(1)));
    if (fields.length === 0) return receiver;
    if (!implicitDot && (receiver.type === "constant" || receiver.type === "dot")) {
      throw syntaxFault(offset, `unexpected . after term ${first.text}`);
    }
    return { type: "chain", offset, receiver, fields };
  }

  #term(): Operand {
    const token = this.#next();
    const { type, text, offset } = token;
    if (type === "field") return { type: "dot", offset };
    if (type === "string") return { type: "constant", offset, value: parseString(token) };
    if (type === "number") return parseNumber(token);
    if (type === "character") return parseCharacter(token);
    if (type === "word") return this.#word(token);
    if (type === "variable") {
      if (this.#scope.find(text)) return { type, offset, name: text };
      throw new Fault("undefined variable", offset, `declare ${text} with := before using it`);
    }
    if (text !== "(") throw unexpected(token, "command");
    const pipeline = this.#nested(token, () => this.#pipeline("parenthesized pipeline"));
    if (!this.#accept(")")) throw syntaxFault(offset, "unclosed left paren");
    return pipeline;
  }

  #word(token: Token): Operand {
    const { text, offset } = token;
    if (text === "nil") return { type: "constant", offset, value: null };
    if (text === "true" || text === "false") {
      return { type: "constant", offset, value: text === "true" };
    }
    if (KEYWORDS.has(text)) throw unexpected(token, "command");
    if (!this.#functions.has(text)) {
      const detail = `function "${text}" not defined`;
      throw new Fault("unknown function", offset, detail, { functionName: text });
    }
    this.#functionsUsed.add(text);
    return { type: "function", offset, name: text };
  }
}

function isField(token: Token): boolean {
  return token.type === "field" && token.text !== ".";
}

function unexpected(token: Token, context: string): Fault {
  return syntaxFault(token.offset, `unexpected ${JSON.stringify(token.text.trim())} in ${context}`);
}
