const BRAND: unique symbol = Symbol.for("keelson.denial");

export interface Denial {
  readonly [BRAND]: true;
  readonly message: string;
  readonly code: number;
  readonly reason: string | undefined;
}

export interface DenialOptions {
  /** The HTTP status that the user gets, 400 to 599. Default: 403. */
  code?: number;
  /** CamelCase, such as `Invalid`. Default: `Forbidden` for 403, else none. */
  reason?: string;
}

/** Refuses the request. Return it from a handler. */
export function deny(message: string, { code = 403, reason }: DenialOptions = {}): Denial {
  if (!Number.isInteger(code) || code < 400 || code > 599) {
    throw new RangeError(`A denial's code must be from 400 to 599, not ${code}`);
  }
  return { [BRAND]: true, message, code, reason: reason ?? (code === 403 ? "Forbidden" : undefined) };
}

export function isDenial(value: unknown): value is Denial {
  return typeof value === "object" && value !== null && BRAND in value;
}
