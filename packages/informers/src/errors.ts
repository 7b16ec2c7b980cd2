export class InformerStoppedError extends Error {
  override readonly name = "InformerStoppedError";

  constructor(resource: string, options?: ErrorOptions) {
    super(`The informer for ${resource} stopped before its first list was complete`, options);
  }
}

/** A watch ended at once with nothing in it, or stayed open long past its time limit. */
export class WatchEndedError extends Error {
  override readonly name = "WatchEndedError";

  constructor(resource: string, how: string) {
    super(`The watch of ${resource} ${how}: check the API server and any proxy in front of it`);
  }
}
