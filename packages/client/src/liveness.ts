import type { Timer } from "@keelson/core";

const PING_AFTER_SECONDS = 2;
/** Under the 5 s that a Lease renewal may take, so that its retry goes to a new connection. */
const DOUBT_AFTER_SECONDS = 4;
export const SILENCE_LIMIT_SECONDS = 11;

/**
 * Counts the seconds in which this process could listen. A pause of any length counts as one, and
 * sockets are read between any two, so our own stall is never blamed on the server.
 */
export function everyWakingSecond(tick: () => void): Timer {
  const interval = setInterval(tick, 1000).unref();
  return { cancel: () => clearInterval(interval) };
}

export interface Peer {
  bytesRead(): number;
  ping(): void;
  onSilent(): void;
}

/** Returns the check to run every waking second, which tells whether a PING is overdue. */
export function silenceCheck(peer: Peer): () => boolean {
  let seen = peer.bytesRead();
  let quietSeconds = 0;
  return () => {
    const read = peer.bytesRead();
    quietSeconds = read === seen ? quietSeconds + 1 : 0;
    seen = read;
    if (quietSeconds === PING_AFTER_SECONDS) peer.ping();
    else if (quietSeconds === SILENCE_LIMIT_SECONDS) peer.onSilent();
    return quietSeconds >= DOUBT_AFTER_SECONDS;
  };
}
