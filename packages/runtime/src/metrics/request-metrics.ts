import { Counter, type Registry } from "@prometheus-io/client";

/** A client's `onResponse` that counts requests as client-go does. */
export function countRequests(
  registry: Registry,
): (response: { method: string; code: number | undefined; host: string }) => void {
  const requests = new Counter({
    name: "rest_client_requests_total",
    help: "Requests to the API server, by status code, method and host",
    labelNames: ["code", "method", "host"],
    registers: [registry],
  });
  return ({ method, code, host }) => requests.inc({ code: code ?? "<error>", method, host });
}
