import type { Readable, Writable } from "node:stream";
import type { Clock, Timer } from "@keelson/core";
import type { Faults } from "./faults.ts";
import type { ProxiedRequest } from "./request.ts";

export interface WatchFaults {
  clock: Clock;
  /** Milliseconds. */
  delays: Faults<number>;
  holds: Faults<undefined>;
}

const NEWLINE = 0x0a;

/** Passes one watch's events on in order, each when its faults allow. The watch's end waits its turn too. */
export class WatchRelay {
  readonly #request: ProxiedRequest;
  readonly #faults: WatchFaults;
  readonly #queue: { due: number; deliver(): void }[] = [];
  #timer: Timer | undefined;
  #discarded = false;

  constructor(request: ProxiedRequest, faults: WatchFaults) {
    this.#request = request;
    this.#faults = faults;
  }

  relay(from: Readable, to: Writable, reset: () => void): void {
    let partial: Buffer[] = [];
    from.on("data", (chunk: Buffer) => {
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
        const event = Buffer.concat([...partial, chunk.subarray(start, end)]);
        partial = [];
        const { delays, holds } = this.#faults;
        // Taking them counts their hits.
        holds.take(this.#request).toArray();
        this.#enqueue(Math.max(0, ...delays.take(this.#request)), () => to.write(event));
      }
      partial.push(chunk.subarray(start));
    });
    from.on("end", () => this.#enqueue(0, () => to.end(Buffer.concat(partial))));
    from.on("error", () => this.#enqueue(0, reset));
  }

  flush(): void {
    const { clock, holds } = this.#faults;
    this.#timer?.cancel();
    if (holds.affects(this.#request)) return;
    for (let next; (next = this.#queue[0]);) {
      const wait = next.due - clock.monotonic();
      if (wait > 0) {
        this.#timer = clock.setTimer(wait, () => this.flush());
        return;
      }
      this.#queue.shift();
      next.deliver();
    }
  }

  discard(): void {
    this.#timer?.cancel();
    this.#queue.length = 0;
    this.#discarded = true;
  }

  #enqueue(delay: number, deliver: () => void): void {
    if (this.#discarded) return;
    this.#queue.push({ due: this.#faults.clock.monotonic() + delay, deliver });
    this.flush();
  }
}
