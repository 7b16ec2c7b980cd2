import { type Kind, type Stored, Turns } from "@keelson/core";

/** A controller whose objects may hold others. */
export interface Holder {
  readonly kind: Kind;
  readonly holds: readonly Kind[];
  readonly fieldManager: string;
  /** False once it has been cleaned up, though others' finalizers may keep it. */
  needsHolds(object: Stored): boolean;
}

/** What the controllers of one operator share about holds, as they share one finalizer. */
export class HoldRegistry {
  readonly holders: Holder[] = [];
  /** Other replicas hold and release the same objects meanwhile, so taking turns in this one is not enough. */
  readonly isShared: boolean;
  readonly #turns = new Turns();

  constructor({ isShared = false }: { isShared?: boolean } = {}) {
    this.isShared = isShared;
  }

  /** Orders the work on one held object, so that twenty holders write once, and none slips past a release. */
  inTurn<T>(id: string, work: () => Promise<T>): Promise<T> {
    return this.#turns.take(id, work);
  }
}
