import { type CallSite, checkArgument, checkArgumentCount, constantAs, type Evaluated } from "./arguments.ts";
import { MapWithMethods } from "./convert.ts";
import { Fault } from "./errors.ts";
import type { CallContext, TemplateFunction } from "./function.ts";
import type { Run } from "./run.ts";
import type { Scope } from "./scope.ts";
import type { Chain, Operand, Pipeline } from "./syntax.ts";
import { GoObject, isMap, isTruthy, toText, typeName, type Value } from "./values.ts";

/** What a command gives its first word: written arguments, then the previous command's result. */
type Argument = Operand | { type: "piped"; value: Evaluated };

/** Evaluates the pipelines of one invocation of a template. */
export class Evaluator {
  readonly #run: Run;
  readonly #scope: Scope<Evaluated>;
  readonly #contextAt: (site: CallSite) => CallContext;

  constructor(run: Run, scope: Scope<Evaluated>, contextAt: (site: CallSite) => CallContext) {
    this.#run = run;
    this.#scope = scope;
    this.#contextAt = contextAt;
  }

  /** Nil leaves a pipeline as a missing value: `(.a).b` is allowed where `.a.b` is not. */
  async pipeline(pipeline: Pipeline, dot: Evaluated): Promise<Evaluated> {
    let value: Evaluated;
    for (const [stage, { head, args }] of pipeline.commands.entries()) {
      await this.#run.tick();
      if (head.type === "constant" && head.value === null) {
        throw new Fault("invalid operand", head.offset, "nil is not a command");
      }
      const given: Argument[] = stage === 0 ? args : [...args, { type: "piped", value }];
      value = (await this.#operand(head, dot, given)) ?? undefined;
    }
    for (const name of pipeline.variables) {
      if (pipeline.assigns) this.variable(name, pipeline.offset).value = value;
      else this.#scope.declare(name, value);
    }
    return value;
  }

  variable(name: string, offset: number): { value: Evaluated } {
    const cell = this.#scope.find(name);
    if (cell) return cell;
    throw new Fault("undefined variable", offset, `declare ${name} with := before using it`);
  }

  #operand(operand: Operand, dot: Evaluated, args: Argument[]): Evaluated | Promise<Evaluated> {
    const { offset } = operand;
    if (operand.type === "chain") return this.#chain(operand, dot, args);
    if (operand.type === "function") {
      const site = { offset, functionName: operand.name };
      const callee = this.#run.functions.get(operand.name);
      if (!callee) throw new Fault("unknown function", offset, "function not defined", site);
      return this.#call(callee, site, dot, args);
    }
    if (args.length > 0) {
      throw new Fault("invalid operand", offset, "can't give argument to non-function");
    }
    if (operand.type === "pipeline") return this.pipeline(operand, dot);
    if (operand.type === "constant") return constantAs("any", operand);
    return operand.type === "dot" ? dot : this.variable(operand.name, offset).value;
  }

  async #chain(chain: Chain, dot: Evaluated, args: Argument[]): Promise<Evaluated> {
    const { offset, fields } = chain;
    this.#run.budget.step(fields.length);
    let value = await this.#operand(chain.receiver, dot, []);
    for (const [index, name] of fields.entries()) {
      if (value === undefined) break;
      const given = index === fields.length - 1 ? args : [];
      const member = memberOf(value, name, offset);
      if (isFunction(member)) {
        value = await this.#call(member, { offset, functionName: toText(name) }, dot, given);
      } else if (given.length > 0) {
        const detail = `${toText(name)} is not a method but has arguments`;
        throw new Fault("invalid field access", offset, detail);
      } else value = member;
    }
    return value;
  }

  async #call(callee: TemplateFunction, site: CallSite, dot: Evaluated, args: Argument[]): Promise<Value> {
    checkArgumentCount(callee, args.length, site);
    this.#run.budget.step(args.length);
    const values: Value[] = [];
    for (const arg of args) {
      const type = callee.parameters[values.length] ?? callee.rest ?? "any";
      let value: Evaluated;
      if (arg.type === "piped") value = arg.value;
      else if (arg.type === "constant") value = constantAs(type, arg);
      else value = await this.#operand(arg, dot, []);
      values.push(checkArgument(type, value, site));
      if ("decidedBy" in callee && isTruthy(value) === callee.decidedBy) break;
    }
    return this.#run.call(callee, values, this.#contextAt(site), site);
  }
}

function memberOf(receiver: Value, name: string, offset: number): Evaluated | TemplateFunction {
  const method = receiver instanceof MapWithMethods ? receiver.methods.get(name) : undefined;
  if (method) return method;
  if (isMap(receiver)) return receiver.get(name);
  const member = receiver instanceof GoObject ? receiver.member(name) : undefined;
  if (member !== undefined) return member;
  const detail = `can't evaluate field ${toText(name)} in type ${typeName(receiver)}`;
  throw new Fault("invalid field access", offset, detail);
}

function isFunction(member: Evaluated | TemplateFunction): member is TemplateFunction {
  return typeof member === "object" && member !== null && "parameters" in member;
}
