/** A key that waits. It carries its own links, so that waiting costs one allocation. */
export interface Entry<Key> {
  readonly key: Key;
  priority: number;
  /** On the monotonic clock. */
  dueAt: number;
  /** A `blocked` entry is due, but someone still holds its key. */
  state: "delayed" | "ready" | "blocked";
  /** While delayed, its place in the heap. */
  heapIndex: number;
  /** When it joined its current structure, counted in arrivals. */
  arrival: number;
  /** While ready, its neighbours of the same priority. */
  previous: Entry<Key> | undefined;
  next: Entry<Key> | undefined;
}

export function createEntry<Key>(key: Key, priority: number, dueAt: number): Entry<Key> {
  return {
    key,
    priority,
    dueAt,
    state: "blocked",
    heapIndex: 0,
    arrival: 0,
    previous: undefined,
    next: undefined,
  };
}
