/** Thrown by `defineResource` for a name or schema that Kubernetes would not accept or could not enforce. */
export class ResourceDefinitionError extends Error {
  override readonly name = "ResourceDefinitionError";
  /** The option (`plural`) or schema field (`spec.ports[].name`) at fault. */
  readonly field: string;
  readonly problem: string;

  constructor(field: string, problem: string, options: { kind?: string; cause?: unknown } = {}) {
    super(`Cannot define ${options.kind || "the resource"}: ${field} ${problem}`, options);
    this.field = field;
    this.problem = problem;
  }
}
