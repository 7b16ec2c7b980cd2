import { Counter, Gauge, Histogram, type Registry } from "@prometheus-io/client";

/** controller-runtime's webhook metrics. As there, `webhook` is the path and `code` the HTTP status. */
export class WebhookMetrics {
  readonly #requests: Counter<"webhook" | "code">;
  readonly #latency: Histogram<"webhook">;
  readonly #inFlight: Gauge<"webhook">;

  constructor(registry: Registry, paths: Iterable<string>) {
    const registers = [registry];
    this.#requests = new Counter({
      name: "controller_runtime_webhook_requests_total",
      help: "Webhook requests, by HTTP status code",
      labelNames: ["webhook", "code"],
      registers,
    });
    this.#latency = new Histogram({
      name: "controller_runtime_webhook_latency_seconds",
      help: "Time taken to answer a webhook request",
      labelNames: ["webhook"],
      buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
      registers,
    });
    this.#inFlight = new Gauge({
      name: "controller_runtime_webhook_requests_in_flight",
      help: "Webhook requests being served",
      labelNames: ["webhook"],
      registers,
    });
    for (const webhook of paths) {
      for (const code of [200, 500]) this.#requests.inc({ webhook, code }, 0);
      this.#inFlight.set({ webhook }, 0);
    }
  }

  started(webhook: string): void {
    this.#inFlight.inc({ webhook });
  }

  finished(webhook: string, code: number, milliseconds: number): void {
    this.#inFlight.dec({ webhook });
    this.#requests.inc({ webhook, code });
    this.#latency.observe({ webhook }, milliseconds / 1000);
  }
}
