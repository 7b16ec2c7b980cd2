export interface Timer {
  cancel(): void;
}

export interface Clock {
  /** Milliseconds since the epoch, for timestamps. It can jump. */
  now(): number;
  /** Milliseconds that only go forward, for deadlines. */
  monotonic(): number;
  setTimer(milliseconds: number, callback: () => void): Timer;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  setTimer(milliseconds, callback) {
    let handle: NodeJS.Timeout;
    const arm = (remaining: number): void => {
      handle =
        remaining > LONGEST_TIMEOUT
          ? setTimeout(arm, LONGEST_TIMEOUT, remaining - LONGEST_TIMEOUT)
          : setTimeout(callback, remaining);
    };
    arm(milliseconds);
    return { cancel: () => clearTimeout(handle) };
  },
};

/** Resolves after the delay, or as soon as `signal` fires. Never rejects: check the signal afterwards. */
export function sleep(clock: Clock, milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = (): void => {
      timer.cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = clock.setTimer(milliseconds, wake);
    signal?.addEventListener("abort", wake);
  });
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener("abort", () => resolve(), { once: true });
  });
}
