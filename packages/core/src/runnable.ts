/** Something that works until told to stop. */
export interface Runnable {
  /** Resolves once `signal` has fired and everything it started has ended. Rejects if it cannot go on. */
  run(signal: AbortSignal): Promise<void>;
}
