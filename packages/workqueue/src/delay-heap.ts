import type { Entry } from "./entry.ts";

function precedes<Key>(a: Entry<Key>, b: Entry<Key>): boolean {
  return a.dueAt < b.dueAt || (a.dueAt === b.dueAt && a.arrival < b.arrival);
}

/** Delayed entries, earliest first, and in order of arrival for equal times. */
export class DelayHeap<Key> {
  readonly #entries: Entry<Key>[] = [];
  #arrivals = 0;

  get size(): number {
    return this.#entries.length;
  }

  get earliest(): Entry<Key> | undefined {
    return this.#entries[0];
  }

  add(entry: Entry<Key>): void {
    entry.arrival = this.#arrivals++;
    this.#place(entry, this.#entries.length);
    this.#raise(entry);
  }

  remove(entry: Entry<Key>): void {
    const last = this.#entries.pop();
    if (!last || last === entry) return;
    this.#place(last, entry.heapIndex);
    this.#raise(last);
    this.#sink(last);
  }

  #raise(entry: Entry<Key>): void {
    while (entry.heapIndex > 0) {
      const parent = this.#entries[(entry.heapIndex - 1) >> 1];
      if (!parent || !precedes(entry, parent)) return;
      this.#swap(entry, parent);
    }
  }

  #sink(entry: Entry<Key>): void {
    for (;;) {
      const left = this.#entries[2 * entry.heapIndex + 1];
      const right = this.#entries[2 * entry.heapIndex + 2];
      const child = left && right && precedes(right, left) ? right : left;
      if (!child || !precedes(child, entry)) return;
      this.#swap(entry, child);
    }
  }

  #swap(a: Entry<Key>, b: Entry<Key>): void {
    const index = a.heapIndex;
    this.#place(a, b.heapIndex);
    this.#place(b, index);
  }

  #place(entry: Entry<Key>, index: number): void {
    this.#entries[index] = entry;
    entry.heapIndex = index;
  }
}
