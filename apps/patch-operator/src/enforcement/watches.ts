import type { InformerPool } from "@keelson/informers";
import { isApiError, type Kind, type Scope, type WatchEvent } from "@keelson/operator";
import type { Account } from "./accounts.ts";

export interface OpenWatch {
  /** A failure that users should hear of. A brief outage of a working watch is none. */
  readonly problem: unknown;
  close(): void;
}

export interface WatchHandler {
  onEvent(event: WatchEvent): void;
  /** After each list and each failure. */
  onHealth(error?: unknown): void;
}

export type WatchOpener = (kind: Kind, scope: Scope, handler: WatchHandler) => OpenWatch;

/** Watches hold metadata alone. Bodies are read when a target is due, and not kept. */
export function watchOpener(pool: InformerPool, { watcher: client }: Account): WatchOpener {
  return (kind, scope, handler) => {
    const { informer, release } = pool.acquire({ client, kind, ...scope, metadataOnly: true });
    const unsubscribe = informer.subscribe({
      onEvent: (event) => handler.onEvent(event),
      onListed: () => handler.onHealth(),
      onError: (error) => handler.onHealth(error),
    });
    return {
      get problem() {
        const { error, hasSynced } = informer;
        return !hasSynced || isApiError(error, 403) || isApiError(error, 404) ? error : undefined;
      },
      close() {
        unsubscribe();
        release();
      },
    };
  };
}
