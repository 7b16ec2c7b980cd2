import { ServiceAccountToken } from "@keelson/client";
import {
  type Client,
  type Clock,
  type Duration,
  isApiError,
  keyOf,
  messageOf,
  type ObjectRef,
  systemClock,
  toMilliseconds,
} from "@keelson/operator";

/** The server refuses anything shorter. */
const SHORTEST_LIFETIME = 600_000;
const RENEW_AT_SHARE = 0.8;
/** Keeps a skewed clock from costing a TokenRequest per request. */
const SHORTEST_USE = 10_000;

export interface AccountOptions {
  /** Default: an hour. Raised to the server's least, 10 minutes. */
  tokenLifetime?: Duration;
  clock?: Clock;
  signal?: AbortSignal;
}

/** Not an `ApiError`, so that the account's 404 is never taken for that of the object being read. */
export class AccountError extends Error {
  override readonly name: string = "AccountError";

  constructor(account: ObjectRef, cause: unknown) {
    const problem = isApiError(cause, 404) ? "it does not exist" : messageOf(cause);
    super(`Cannot act as service account ${keyOf(account)}: ${problem}`);
  }
}

/** One service account. Its token is minted on first use, and again before it expires or after a 401. */
export class ServiceAccountIdentity {
  /** Presents the account's token, and nothing of the issuer's. */
  readonly client: Client;
  readonly #issuer: Client;
  readonly #account: ObjectRef;
  readonly #options: AccountOptions;
  readonly #clock: Clock;
  #current: { token: string; renewAt: number } | undefined;
  #minting: Promise<string> | undefined;

  constructor(issuer: Client, account: ObjectRef, options: AccountOptions = {}) {
    this.#issuer = issuer;
    this.#account = account;
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.client = issuer.as({ token: (rejected) => this.token(rejected) });
  }

  async token(rejected?: string): Promise<string> {
    if (this.#current?.token === rejected) this.#current = undefined;
    if (this.#current && this.#clock.now() < this.#current.renewAt) return this.#current.token;
    this.#minting ??= this.#mint().finally(() => (this.#minting = undefined));
    return this.#minting;
  }

  async #mint(): Promise<string> {
    const { tokenLifetime = "1h", signal } = this.#options;
    const expirationSeconds = Math.ceil(Math.max(SHORTEST_LIFETIME, toMilliseconds(tokenLifetime)) / 1000);
    const request = { metadata: this.#account, spec: { expirationSeconds } };
    const { status } = await this.#issuer
      .create(ServiceAccountToken, request, { subresource: "token", signal })
      .catch((error: unknown) => {
        throw new AccountError(this.#account, error);
      });
    // The server may grant less than was asked.
    const now = this.#clock.now();
    const lifetime = Date.parse(status.expirationTimestamp) - now;
    this.#current = { token: status.token, renewAt: now + Math.max(SHORTEST_USE, lifetime * RENEW_AT_SHARE) };
    return status.token;
  }
}
