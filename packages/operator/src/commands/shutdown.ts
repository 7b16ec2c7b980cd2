const SIGNALS = ["SIGTERM", "SIGINT"] as const;

/** Runs `work` with a signal that fires at SIGTERM or SIGINT. A second one ends the process at once. */
export async function untilShutdown(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const shutdown = new AbortController();
  const release = (): void => SIGNALS.forEach((name) => process.off(name, onSignal));
  const onSignal = (): void => {
    release();
    shutdown.abort();
  };
  SIGNALS.forEach((name) => process.on(name, onSignal));
  try {
    await work(shutdown.signal);
  } catch (error) {
    const interrupted = shutdown.signal.aborted && error instanceof Error && error.name === "AbortError";
    if (!interrupted) throw error;
  } finally {
    release();
  }
}
