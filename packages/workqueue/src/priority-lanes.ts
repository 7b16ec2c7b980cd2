import type { Entry } from "./entry.ts";

/** How many times in a row the longest-waiting entry may be passed over. */
const MAX_OVERTAKES = 15;

interface Lane<Key> {
  readonly priority: number;
  first: Entry<Key>;
  last: Entry<Key>;
}

/** Ready entries, in one first-in, first-out list per priority. */
export class PriorityLanes<Key> {
  /** Highest priority first. No lane is empty. */
  readonly #lanes: Lane<Key>[] = [];
  #arrivals = 0;
  #overtakes = 0;

  get isEmpty(): boolean {
    return this.#lanes.length === 0;
  }

  add(entry: Entry<Key>): void {
    entry.arrival = this.#arrivals++;
    const index = this.#indexOf(entry.priority);
    const lane = this.#lanes[index];
    if (lane?.priority === entry.priority) {
      entry.previous = lane.last;
      lane.last.next = entry;
      lane.last = entry;
    } else {
      this.#lanes.splice(index, 0, { priority: entry.priority, first: entry, last: entry });
    }
  }

  remove(entry: Entry<Key>): void {
    const { previous, next } = entry;
    entry.previous = entry.next = undefined;
    if (previous) previous.next = next;
    if (next) next.previous = previous;
    const index = this.#indexOf(entry.priority);
    const lane = this.#lanes[index];
    if (!previous && !next) this.#lanes.splice(index, 1);
    else if (lane && next && !previous) lane.first = next;
    else if (lane && previous && !next) lane.last = previous;
  }

  /** Gives the next turn to the highest priority, or now and then to the oldest entry. The caller removes it. */
  choose(): Entry<Key> | undefined {
    const highest = this.#lanes[0]?.first;
    if (!highest) return undefined;
    let oldest = highest;
    for (const { first } of this.#lanes) if (first.arrival < oldest.arrival) oldest = first;
    if (oldest !== highest && this.#overtakes++ < MAX_OVERTAKES) return highest;
    this.#overtakes = 0;
    return oldest;
  }

  /** Where the lane of this priority is, or belongs. */
  #indexOf(priority: number): number {
    let index = 0;
    while ((this.#lanes[index]?.priority ?? -Infinity) > priority) index++;
    return index;
  }
}
