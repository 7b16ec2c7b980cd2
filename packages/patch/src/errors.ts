// Documents may be Secrets, so these errors tell where a fault is and never quote a value.

export class JsonPatchError extends Error {
  override readonly name = "JsonPatchError";
  /** The failing operation's place in the patch, from 0. Absent when the patch is not a list. */
  readonly index: number | undefined;

  constructor(problem: string, index?: number) {
    super(`Cannot apply ${index === undefined ? "" : `operation ${index} of `}the JSON patch: ${problem}`);
    this.index = index;
  }
}

export class StrategicMergeError extends Error {
  override readonly name = "StrategicMergeError";
  /** The place in the patch, such as `.spec.containers[0].env`. Empty for the whole patch. */
  readonly path: string;

  constructor(problem: string, path: string) {
    super(`Cannot apply the strategic merge patch${path && ` at ${path}`}: ${problem}`);
    this.path = path;
  }
}

export class JsonPathError extends Error {
  override readonly name = "JsonPathError";
  readonly reason: "Syntax" | "NotFound" | "WrongType";
  /** The place in the expression, from 1. */
  readonly column: number;

  constructor(reason: JsonPathError["reason"], problem: string, column: number) {
    super(`${reason === "Syntax" ? "Invalid JSONPath" : "JSONPath fails"} at column ${column}: ${problem}`);
    this.reason = reason;
    this.column = column;
  }
}

export class PatchLimitError extends Error {
  override readonly name = "PatchLimitError";
}
