import type { Clock } from "@keelson/core";
import { Alarm } from "./alarm.ts";
import { DelayHeap } from "./delay-heap.ts";
import { createEntry, type Entry } from "./entry.ts";
import { PriorityLanes } from "./priority-lanes.ts";

/** Which keys wait, which are held, and whose turn is next. It knows nothing of workers. */
export class Schedule<Key> {
  readonly #clock: Clock;
  readonly #onDue: () => void;
  readonly #alarm: Alarm;
  readonly #entries = new Map<Key, Entry<Key>>();
  readonly #delayed = new DelayHeap<Key>();
  readonly #ready = new PriorityLanes<Key>();
  readonly #held = new Set<Key>();

  /** `onDue` is called each time a key becomes due. */
  constructor(clock: Clock, onDue: () => void) {
    this.#clock = clock;
    this.#onDue = onDue;
    this.#alarm = new Alarm(clock, () => this.#endDelays());
  }

  get due(): number {
    return this.#entries.size - this.#delayed.size;
  }

  get delayed(): number {
    return this.#delayed.size;
  }

  get held(): number {
    return this.#held.size;
  }

  get hasReady(): boolean {
    return !this.#ready.isEmpty;
  }

  isHeld(key: Key): boolean {
    return this.#held.has(key);
  }

  add(key: Key, priority: number, delay: number): void {
    const existing = this.#entries.get(key);
    if (existing && existing.state !== "delayed") return this.#promote(existing, priority);
    const dueAt = this.#clock.monotonic() + Math.max(0, delay);
    const entry = existing ?? createEntry(key, priority, dueAt);
    if (existing) {
      this.#promote(existing, priority);
      if (delay > 0 && existing.dueAt <= dueAt) return;
      this.#detach(existing);
      existing.dueAt = Math.min(existing.dueAt, dueAt);
    } else this.#entries.set(key, entry);

    if (delay <= 0) return this.#makeDue(entry);
    entry.state = "delayed";
    this.#delayed.add(entry);
    this.#alarm.ringBy(dueAt);
  }

  remove(key: Key): Entry<Key> | undefined {
    const entry = this.#entries.get(key);
    if (entry) {
      this.#entries.delete(key);
      this.#detach(entry);
    }
    return entry;
  }

  /** Drops every entry. Held keys stay held. */
  clear(): void {
    for (const key of this.#entries.keys()) this.remove(key);
  }

  /** The ready entry whose turn it is. The caller holds its key next. */
  choose(): Entry<Key> | undefined {
    return this.#ready.choose();
  }

  /** Marks a free key as held, using up its entry if it has one. */
  hold(key: Key): Entry<Key> | undefined {
    this.#held.add(key);
    return this.remove(key);
  }

  release(key: Key): void {
    this.#held.delete(key);
    const entry = this.#entries.get(key);
    if (entry?.state === "blocked") this.#makeReady(entry);
  }

  #promote(entry: Entry<Key>, priority: number): void {
    if (priority <= entry.priority) return;
    if (entry.state === "ready") this.#ready.remove(entry);
    entry.priority = priority;
    if (entry.state === "ready") this.#ready.add(entry);
  }

  #makeDue(entry: Entry<Key>): void {
    if (this.#held.has(entry.key)) entry.state = "blocked";
    else this.#makeReady(entry);
    this.#onDue();
  }

  #makeReady(entry: Entry<Key>): void {
    entry.state = "ready";
    this.#ready.add(entry);
  }

  #detach(entry: Entry<Key>): void {
    if (entry.state === "ready") this.#ready.remove(entry);
    else if (entry.state === "delayed") {
      this.#delayed.remove(entry);
      if (this.#delayed.size === 0) this.#alarm.cancel();
    }
  }

  #endDelays(): void {
    const now = this.#clock.monotonic();
    for (let entry = this.#delayed.earliest; entry; entry = this.#delayed.earliest) {
      if (entry.dueAt > now) return this.#alarm.ringBy(entry.dueAt);
      this.#delayed.remove(entry);
      this.#makeDue(entry);
    }
  }
}
