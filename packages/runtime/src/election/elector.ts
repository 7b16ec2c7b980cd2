import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import {
  type Client,
  type Clock,
  ConfigurationError,
  type Duration,
  isApiError,
  keyOf,
  type Logger,
  messageOf,
  sleep,
  toMilliseconds,
} from "@keelson/core";
import { LeaseLock } from "./lease-lock.ts";
import { instantOf, LeadershipLostError, Term } from "./term.ts";

export interface LeaseTiming {
  /** How long rivals wait for a silent leader. Default: 15 s. */
  leaseDuration?: Duration;
  /** How long a leader goes on without a renewal. Default: 10 s. */
  renewDeadline?: Duration;
  /** Default: 2 s. */
  retryPeriod?: Duration;
}

export interface ElectorOptions extends LeaseTiming {
  client: Client;
  clock: Clock;
  logger: Logger;
  namespace: string;
  name: string;
}

/** Spreads candidates' polls, yet keeps a hand-over within 1.2 retry periods. */
const JITTER = 0.2;
const REPEAT_WARNING_AFTER = 60_000;

/** Wins, renews and releases a Lease. Losing it ends the term, not the process: it stands again. */
export class Elector {
  readonly #options: ElectorOptions;
  readonly #lock: LeaseLock;
  readonly #lease: string;
  readonly #renewDeadline: number;
  readonly #retryPeriod: number;
  #warned: { text: string; at: number } | undefined;

  constructor(options: ElectorOptions) {
    const { client, clock, name, namespace } = options;
    const leaseDuration = toMilliseconds(options.leaseDuration ?? "15s");
    this.#options = options;
    this.#lease = keyOf(options);
    this.#renewDeadline = toMilliseconds(options.renewDeadline ?? "10s");
    this.#retryPeriod = toMilliseconds(options.retryPeriod ?? "2s");
    if (!(leaseDuration > this.#renewDeadline && this.#renewDeadline > (1 + JITTER) * this.#retryPeriod)) {
      throw new ConfigurationError("Leader election needs leaseDuration > renewDeadline > 1.2 x retryPeriod");
    }
    const identity = `${hostname()}_${randomUUID()}`;
    const requestTimeout = this.#renewDeadline / 2;
    this.#lock = new LeaseLock({
      client,
      clock,
      ref: { name, namespace },
      identity,
      leaseDuration,
      requestTimeout,
    });
  }

  /** Calls `lead` for each term won, and releases the Lease once the last has returned. */
  async run(
    signal: AbortSignal,
    { lead, onStandby }: { lead: (term: Term) => Promise<void>; onStandby: () => void },
  ): Promise<void> {
    const { logger } = this.#options;
    let hasLed = false;
    try {
      for (
        let term = await this.#campaign(signal, onStandby);
        term;
        term = await this.#campaign(signal, onStandby)
      ) {
        hasLed = true;
        logger.info("Leading", { lease: this.#lease });
        const renewing = this.#renew(term);
        try {
          await lead(term);
        } finally {
          term.end(new Error("The operator is shutting down"));
          await renewing;
        }
      }
    } finally {
      if (hasLed) await this.#lock.release().catch((error: unknown) => this.#warn(error));
    }
  }

  async #campaign(signal: AbortSignal, onStandby: () => void): Promise<Term | undefined> {
    const { clock, logger } = this.#options;
    let leader: string | undefined;
    while (!signal.aborted) {
      const sent = instantOf(clock);
      const claim = await this.#lock.claim(signal).catch((error: unknown) => {
        if (!signal.aborted) this.#warn(error);
        return undefined;
      });
      if (claim?.won) {
        const term = new Term(clock);
        term.extend(sent, this.#renewDeadline);
        return term;
      }
      if (claim?.holder && claim.holder !== leader) {
        leader = claim.holder;
        logger.info("Standing by", { lease: this.#lease, leader });
        onStandby();
      }
      await sleep(clock, this.#retryPeriod * (1 + JITTER * Math.random()), signal);
    }
    return undefined;
  }

  async #renew(term: Term): Promise<void> {
    const { clock, logger } = this.#options;
    let sent = instantOf(clock);
    while (!term.signal.aborted) {
      // A renewal that timed out has used up the wait.
      await sleep(clock, Math.max(0, sent.monotonic + this.#retryPeriod - clock.monotonic()), term.signal);
      sent = instantOf(clock);
      try {
        term.check();
        const claim = await this.#lock.claim(term.signal, term.check);
        if (claim.won) term.extend(sent, this.#renewDeadline);
        else if (claim.holder) term.end(new LeadershipLostError(`The Lease is now held by ${claim.holder}`));
      } catch (error) {
        if (!term.signal.aborted) this.#warn(error);
      }
    }
    const reason: unknown = term.signal.reason;
    if (reason instanceof LeadershipLostError)
      logger.warn("No longer leading", { lease: this.#lease, reason: reason.message });
  }

  #warn(error: unknown): void {
    const { clock, logger, namespace } = this.#options;
    const advice = isApiError(error, 404)
      ? ` (create namespace ${namespace}, or choose another with --namespace)`
      : "";
    const text = messageOf(error) + advice;
    const now = clock.monotonic();
    if (this.#warned?.text === text && now - this.#warned.at < REPEAT_WARNING_AFTER) return;
    this.#warned = { text, at: now };
    logger.error("Cannot use the Lease", { lease: this.#lease, error: text });
  }
}
