import {
  type Client,
  type Clock,
  formatMicroTime,
  isApiError,
  Lease,
  type ObjectRef,
  type Stored,
} from "@keelson/core";

export interface LeaseLockOptions {
  client: Client;
  clock: Clock;
  ref: ObjectRef;
  identity: string;
  leaseDuration: number;
  requestTimeout: number;
}

export type Claim = { won: true } | { won: false; holder: string | undefined };

/** A Lease, read and written as client-go does, so that the two can take turns on it. */
export class LeaseLock {
  readonly #options: LeaseLockOptions;
  /** Expiry runs on our own clock from when the record last changed: the holder's clock may be wrong. */
  #observed: { lease: Stored<Lease>; at: number } | undefined;

  constructor(options: LeaseLockOptions) {
    this.#options = options;
  }

  /** Takes the Lease if it is free or expired, and renews it if it is ours. A leader gives its `beforeSend` check. */
  async claim(signal: AbortSignal, beforeSend?: () => void): Promise<Claim> {
    const { client, ref, identity } = this.#options;
    return this.#timed(signal, async (limited) => {
      const options = { signal: limited, beforeSend };
      const known = this.#observed?.lease;
      // Only a leader skips the read: a candidate must not write on the strength of an old record.
      if (beforeSend && known?.spec?.holderIdentity === identity && (await this.#store(known, options))) {
        return { won: true };
      }
      const lease = await client.get(Lease, ref, options);
      if (lease) this.#observe(lease);
      const holder = lease?.spec?.holderIdentity || undefined;
      if (!this.#isAvailable()) return { won: false, holder };
      return (await this.#store(lease, options)) ? { won: true } : { won: false, holder: undefined };
    });
  }

  /** Frees the Lease if it is still ours. */
  async release(): Promise<void> {
    const { client, clock, ref, identity } = this.#options;
    await this.#timed(undefined, async (signal) => {
      const lease = await client.get(Lease, ref, { signal });
      if (lease?.spec?.holderIdentity !== identity) return;
      const now = formatMicroTime(clock.now());
      const spec = {
        ...lease.spec,
        holderIdentity: "",
        leaseDurationSeconds: 1,
        acquireTime: now,
        renewTime: now,
      };
      await client.update(Lease, { ...lease, spec }, { signal });
    });
  }

  /** Judged by the last record seen, so that deleting a held Lease does not make two leaders. */
  #isAvailable(): boolean {
    if (!this.#observed) return true;
    const { clock, identity } = this.#options;
    const { holderIdentity, leaseDurationSeconds = 0 } = this.#observed.lease.spec ?? {};
    const isExpired = clock.monotonic() - this.#observed.at >= leaseDurationSeconds * 1000;
    return !holderIdentity || holderIdentity === identity || isExpired;
  }

  #observe(lease: Stored<Lease>): void {
    if (lease.metadata.resourceVersion === this.#observed?.lease.metadata.resourceVersion) return;
    this.#observed = { lease, at: this.#options.clock.monotonic() };
  }

  /** False when someone else wrote first. */
  async #store(current: Stored<Lease> | undefined, options: { signal: AbortSignal }): Promise<boolean> {
    const { client, clock, ref, identity, leaseDuration } = this.#options;
    const now = formatMicroTime(clock.now());
    const isOurs = current?.spec?.holderIdentity === identity;
    const spec = {
      ...current?.spec,
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(leaseDuration / 1000),
      acquireTime: isOurs ? current.spec?.acquireTime : now,
      renewTime: now,
      leaseTransitions: (current?.spec?.leaseTransitions ?? 0) + (current && !isOurs ? 1 : 0),
    };
    try {
      const write = current
        ? client.update(Lease, { ...current, spec }, options)
        : client.create(Lease, { metadata: ref, spec }, options);
      this.#observe(await write);
      return true;
    } catch (error) {
      if (isApiError(error, 409) || (current && isApiError(error, 404))) return false;
      throw error;
    }
  }

  async #timed<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { clock, requestTimeout } = this.#options;
    const limit = new AbortController();
    const cancel = (): void => limit.abort(signal?.reason);
    signal?.throwIfAborted();
    const timer = clock.setTimer(requestTimeout, () =>
      limit.abort(new Error(`No answer within ${requestTimeout} ms`)),
    );
    signal?.addEventListener("abort", cancel);
    try {
      return await work(limit.signal);
    } finally {
      timer.cancel();
      signal?.removeEventListener("abort", cancel);
    }
  }
}
