import { formatFloat } from "./float.ts";
import { GoObject } from "./values.ts";

/** The value of a literal such as `1+2i`. */
export class Complex extends GoObject {
  readonly typeName = "complex128";
  readonly real: number;
  readonly imaginary: number;

  constructor(real: number, imaginary: number) {
    super();
    this.real = real;
    this.imaginary = imaginary;
  }

  toString(): string {
    return `(${formatFloat(this.real)}${formatFloat(this.imaginary).replace(/^\b/, "+")}i)`;
  }

  member(): undefined {
    return undefined;
  }

  override isZero(): boolean {
    return this.real === 0 && this.imaginary === 0;
  }
}
