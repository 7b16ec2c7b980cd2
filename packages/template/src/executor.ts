import type { CallSite, Evaluated } from "./arguments.ts";
import { Fault } from "./errors.ts";
import { Evaluator } from "./evaluator.ts";
import { formatValue } from "./format.ts";
import { type CallContext, ITEM_BYTES, LimitError } from "./function.ts";
import { isBlank, parse } from "./parser.ts";
import type { Run } from "./run.ts";
import { Scope } from "./scope.ts";
import type { Control, Node } from "./syntax.ts";
import { isMap, isTruthy, sortedEntries, toText, typeName, type Value } from "./values.ts";

type Jump = "break" | "continue" | undefined;

/** Where a template is invoked: what it can call, where it writes, and how deep it is. */
interface Surroundings {
  run: Run;
  definitions: ReadonlyMap<string, Node[]>;
  output: { bytes: string };
  depth: number;
}

/** Renders `nodes` to a byte string. */
export async function execute(
  nodes: Node[],
  dot: Evaluated,
  surroundings: Omit<Surroundings, "output">,
): Promise<string> {
  const output = { bytes: "" };
  await new Invocation({ ...surroundings, output }, dot).list(nodes, dot);
  return output.bytes;
}

class Invocation {
  readonly #at: Surroundings;
  readonly #scope: Scope<Evaluated>;
  readonly #evaluator: Evaluator;

  constructor(surroundings: Surroundings, root: Evaluated) {
    this.#at = { ...surroundings };
    this.#scope = new Scope(root);
    this.#evaluator = new Evaluator(surroundings.run, this.#scope, (site) => this.#context(site));
  }

  async list(nodes: Node[], dot: Evaluated): Promise<Jump> {
    const { run } = this.#at;
    let jump: Jump;
    this.#at.depth += 1;
    for (const node of nodes) {
      try {
        // Awaiting also empties JavaScript's stack, so recursion is bounded by maxDepth alone.
        await run.tick();
        if (this.#at.depth > run.limits.maxDepth) {
          throw new LimitError(`nested more than ${run.limits.maxDepth} deep (maxDepth)`);
        }
        if (node.type === "text") this.#write(node.bytes);
        else jump = await this.#action(node, dot);
      } catch (error) {
        if (!(error instanceof LimitError)) throw error;
        throw new Fault("limit exceeded", node.offset, error.message);
      }
      if (jump) break;
    }
    this.#at.depth -= 1;
    return jump;
  }

  async #action(node: Exclude<Node, { type: "text" }>, dot: Evaluated): Promise<Jump> {
    if (!("pipeline" in node)) return node.type;
    const mark = this.#scope.mark();
    const value = node.pipeline && (await this.#evaluator.pipeline(node.pipeline, dot));
    if (node.type === "template") {
      await new Invocation(this.#at, value).list(this.#definition(node.name, node.offset), value);
      return undefined;
    }
    if (node.type === "action") {
      if (node.pipeline.variables.length > 0) return undefined;
      this.#write(value === undefined ? "<no value>" : formatValue(value, this.#at.run.budget));
      return undefined;
    }
    let jump: Jump;
    if (node.type === "range") jump = await this.#range(node, value, dot);
    else if (!isTruthy(value)) jump = await this.list(node.otherwise, dot);
    else jump = await this.list(node.body, node.type === "with" ? value : dot);
    this.#scope.release(mark);
    return jump;
  }

  async #range(node: Control, collection: Evaluated, dot: Evaluated): Promise<Jump> {
    const { run } = this.#at;
    const cells = node.pipeline.variables.map((name) => this.#evaluator.variable(name, node.offset));
    const [itemCell, keyCell] = cells.toReversed();
    const mark = this.#scope.mark();
    if (isMap(collection)) {
      // Sorting compares every key, even if the loop ends early.
      run.budget.step(collection.size);
      run.chargeReading(collection.keys());
    }
    let empty = true;
    for (const [key, item] of iterate(collection, node)) {
      empty = false;
      await run.tick();
      if (keyCell) keyCell.value = key;
      if (itemCell) itemCell.value = item;
      const jump = await this.list(node.body, item);
      this.#scope.release(mark);
      if (jump === "break") break;
    }
    if (!empty) return undefined;
    // As in Go, a `break` in the else branch ends this range, and `continue` reaches the outer one.
    return (await this.list(node.otherwise, dot)) === "continue" ? "continue" : undefined;
  }

  #write(bytes: string): void {
    const { output, run } = this.#at;
    if (output.bytes.length + bytes.length > run.limits.maxOutputBytes) {
      throw new LimitError(`more than ${run.limits.maxOutputBytes} bytes of output (maxOutputBytes)`);
    }
    run.budget.allocate(bytes.length);
    output.bytes += bytes;
  }

  #definition(name: string, offset: number): Node[] {
    const nodes = this.#at.definitions.get(name);
    if (nodes) return nodes;
    throw new Fault("undefined template", offset, `template "${toText(name)}" not defined`);
  }

  #context(site: CallSite): CallContext {
    const { step, allocate, visit } = this.#at.run.budget;
    return {
      step,
      allocate,
      visit,
      include: async (name, dot) => execute(this.#definition(name, site.offset), dot ?? undefined, this.#at),
      tpl: (source, dot) => this.#tpl(source, dot, site),
    };
  }

  async #tpl(source: string, dot: Value, site: CallSite): Promise<string> {
    const { run, depth } = this.#at;
    // Parsing costs far more for each byte than a string function does.
    run.budget.step(source.length / 4 + this.#at.definitions.size);
    run.budget.allocate(source.length * ITEM_BYTES);
    try {
      const parsed = parse(toText(source), run.functions, run.limits);
      const definitions = new Map(this.#at.definitions);
      for (const [name, nodes] of parsed.definitions) {
        if (!isBlank(nodes) || !definitions.has(name)) definitions.set(name, nodes);
      }
      return await execute(parsed.root, dot ?? undefined, { run, definitions, depth });
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      // The inner text is data: its offsets mean nothing here, and an unknown word may be a secret.
      const known = error.kind === "unknown function" ? undefined : error.functionName;
      throw new Fault(error.kind, site.offset, error.message, {
        functionName: known ?? site.functionName,
        ...("cause" in error ? { cause: error.cause } : {}),
      });
    }
  }
}

function* iterate(collection: Evaluated, node: Control): Generator<[Value, Value]> {
  if (collection === undefined) return;
  if (isMap(collection)) yield* sortedEntries(collection);
  else if (Array.isArray(collection)) {
    for (const [index, item] of collection.entries()) yield [BigInt(index), item];
  } else if (typeof collection === "bigint" && node.pipeline.variables.length < 2) {
    for (let count = 0n; count < collection; count += 1n) yield [count, count];
  } else {
    const how = typeof collection === "bigint" ? " with two variables" : "";
    const detail = `range can't iterate over ${typeName(collection)}${how}`;
    throw new Fault("invalid operand", node.pipeline.offset, detail);
  }
}
