import type { Client, ListOptions, WatchOptions } from "@keelson/core";

type Source = Pick<Client, "listPages" | "watch">;

/** Passes lists and watches on to a real client, recording them. It can interrupt them, or adjust their options. */
export class Tap {
  readonly lists: ListOptions[] = [];
  readonly watches: WatchOptions[] = [];
  readonly client: Source;
  listOverrides: Partial<ListOptions> = {};
  watchOverrides: Partial<WatchOptions> = {};
  /** Runs once the caller has dealt with a page and asks for more. */
  afterPage: () => void = () => {};
  openWatches = 0;
  #cut = new AbortController();
  #connected: Promise<void> = Promise.resolve();

  constructor(real: Source) {
    this.client = {
      listPages: (kind, options = {}) => {
        this.lists.push(options);
        return this.#pages(real.listPages(kind, { ...options, ...this.listOverrides }));
      },
      watch: (kind, options) =>
        this.#events(() => {
          this.watches.push(options);
          const signal = AbortSignal.any([this.#cut.signal, ...(options.signal ? [options.signal] : [])]);
          return real.watch(kind, { ...options, ...this.watchOverrides, signal });
        }),
    };
  }

  /** Ends the open watches, and holds back new ones until `meanwhile` is over. */
  async disconnected(meanwhile: () => Promise<void>): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#connected = promise;
    this.#cut.abort();
    this.#cut = new AbortController();
    await meanwhile().finally(resolve);
  }

  async *#pages<T>(pages: AsyncIterable<T>): AsyncIterable<T> {
    for await (const page of pages) {
      yield page;
      this.afterPage();
    }
  }

  async *#events<T>(open: () => AsyncIterable<T>): AsyncIterable<T> {
    await this.#connected;
    this.openWatches++;
    try {
      yield* open();
    } finally {
      this.openWatches--;
    }
  }
}
