import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { once } from "node:events";
import type { Fault } from "./faults.ts";

export const LOOPBACK = "127.0.0.1";

export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), "listening");
  return (server.address() as AddressInfo).port;
}

interface Link {
  client: Socket;
  inner: Socket | undefined;
  silent: boolean;
}

interface Barrier {
  effect: "refuse" | "silence" | "none";
  hits: number;
}

/** Carries bytes below TLS, where a connection can die without the protocols above it being told. */
export class Gate {
  readonly server: Server;
  readonly #innerPort: number;
  readonly #links = new Set<Link>();
  readonly #barriers = new Set<Barrier>();

  constructor(innerPort: number) {
    this.#innerPort = innerPort;
    this.server = createServer({ noDelay: true }, (client) => this.#accept(client));
  }

  reset(): void {
    for (const { client, inner } of this.#links) {
      if (!client.destroyed && !client.writableEnded) client.resetAndDestroy();
      else client.destroy();
      inner?.destroy();
    }
    this.#links.clear();
  }

  refuse(): Fault {
    this.reset();
    return this.#raise({ effect: "refuse", hits: 0 });
  }

  silence(includeNew: boolean): Fault {
    for (const link of this.#links) silence(link);
    return this.#raise({ effect: includeNew ? "silence" : "none", hits: this.#links.size });
  }

  clear(): void {
    this.#barriers.clear();
  }

  #raise(barrier: Barrier): Fault {
    if (barrier.effect !== "none") this.#barriers.add(barrier);
    return {
      remove: () => void this.#barriers.delete(barrier),
      get hits() {
        return barrier.hits;
      },
    };
  }

  #accept(client: Socket): void {
    const link: Link = { client, inner: undefined, silent: false };
    this.#links.add(link);
    client.on("error", () => {});
    client.on("close", () => {
      this.#links.delete(link);
      link.inner?.destroy();
    });
    const [barrier] = this.#barriers;
    if (barrier) {
      barrier.hits++;
      if (barrier.effect === "refuse") client.resetAndDestroy();
      else silence(link);
      return;
    }
    link.inner = connect({ port: this.#innerPort, host: LOOPBACK, noDelay: true });
    link.inner.on("error", () => link.silent || client.destroy());
    client.pipe(link.inner).pipe(client);
  }
}

function silence(link: Link): void {
  link.silent = true;
  // Reading on lets us see the client give up, and release the link.
  link.client.unpipe().resume();
  link.inner?.unpipe().resume();
}
