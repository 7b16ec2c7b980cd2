import type { Value } from "./values.ts";

/** Names and text are byte strings. An offset counts from the start of the source. */
export type Node =
  | { type: "text"; offset: number; bytes: string }
  | { type: "action"; offset: number; pipeline: Pipeline }
  | { type: "template"; offset: number; name: string; pipeline: Pipeline | undefined }
  | { type: "break" | "continue"; offset: number }
  | Control;

export interface Control {
  type: "if" | "with" | "range";
  offset: number;
  pipeline: Pipeline;
  body: Node[];
  otherwise: Node[];
}

export interface Pipeline {
  type: "pipeline";
  offset: number;
  variables: string[];
  /** `=` rather than `:=`. */
  assigns: boolean;
  commands: Command[];
}

export interface Command {
  head: Operand;
  args: Operand[];
}

export type Operand =
  | { type: "dot"; offset: number }
  | { type: "variable" | "function"; offset: number; name: string }
  | Constant
  | Chain
  | Pipeline;

export interface Constant {
  type: "constant";
  offset: number;
  /** Absent for an integer that fits only uint64: it parses, but cannot be used as an int. */
  value: Value | undefined;
  /** What the constant becomes in a parameter of that type, if it can. */
  int?: bigint;
  float?: number;
}

export interface Chain {
  type: "chain";
  offset: number;
  receiver: Operand;
  fields: string[];
}

export interface ParsedTemplate {
  root: Node[];
  definitions: Map<string, Node[]>;
  functionsUsed: Set<string>;
}
