import { messageOf, sleep, systemClock } from "@keelson/core";

export class NotSettledError extends Error {
  override readonly name: string = "NotSettledError";
}

const POLL_INTERVAL = 5;
const TRUST_TIME = 10_000;

/** `deadline` is on the monotonic clock. */
export async function waitUntil(
  condition: () => Promise<boolean>,
  deadline: number,
  failure: string,
): Promise<void> {
  for (let polls = 1; !(await condition()); polls++) {
    if (systemClock.monotonic() > deadline) throw new NotSettledError(failure);
    await sleep(systemClock, Math.min(100, POLL_INTERVAL * polls));
  }
}

/** Repeats a request while the server has yet to learn of a webhook's certificate, which takes a moment once it is stored. */
export async function onceTrusted<T>(send: () => Promise<T>): Promise<T> {
  const deadline = systemClock.monotonic() + TRUST_TIME;
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (!/x509: certificate/.test(messageOf(error)) || systemClock.monotonic() > deadline) throw error;
      await sleep(systemClock, POLL_INTERVAL);
    }
  }
}
