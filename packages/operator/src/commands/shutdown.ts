import type { Logger } from "@keelson/core";
import { describeWithoutMessage } from "../stack-frames.ts";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
const LINGER = 1000;

/**
 * Runs `work` as the process's whole life, with a signal that fires at SIGTERM or SIGINT. A second one ends the
 * process at once.
 */
export async function untilShutdown(
  logger: Logger,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const shutdown = new AbortController();
  const release = (): void => SIGNALS.forEach((name) => process.off(name, onSignal));
  const onSignal = (): void => {
    release();
    shutdown.abort();
  };
  SIGNALS.forEach((name) => process.on(name, onSignal));
  // Never removed: a cancelled reconcile may still reject after the work has ended.
  process.on("unhandledRejection", (reason) =>
    logger.error("Unhandled rejection: a promise was not awaited", describeWithoutMessage(reason)),
  );
  try {
    await work(shutdown.signal);
  } catch (error) {
    const interrupted = shutdown.signal.aborted && error instanceof Error && error.name === "AbortError";
    if (!interrupted) throw error;
  } finally {
    release();
    // Fires only if a forgotten timer or socket keeps the process alive.
    // oxlint-disable-next-line unicorn/no-process-exit -- The command line owns the process.
    setTimeout(() => process.exit(), LINGER).unref();
  }
}
