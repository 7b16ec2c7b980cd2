/** Variables by name, where the newest declaration hides older ones. Look-ups take constant time. */
export class Scope<Content> {
  readonly #declared: string[] = [];
  readonly #cells = new Map<string, { value: Content }[]>();

  /** `root` is the value of `$`. */
  constructor(root: Content) {
    this.declare("$", root);
  }

  declare(name: string, value: Content): void {
    const cells = this.#cells.get(name) ?? [];
    cells.push({ value });
    this.#cells.set(name, cells);
    this.#declared.push(name);
  }

  find(name: string): { value: Content } | undefined {
    return this.#cells.get(name)?.at(-1);
  }

  mark(): number {
    return this.#declared.length;
  }

  /** Forgets what was declared since `mark`. */
  release(mark: number): void {
    while (this.#declared.length > mark) this.#cells.get(this.#declared.pop() ?? "")?.pop();
  }
}
