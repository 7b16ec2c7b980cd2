import { type OutgoingHttpHeaders, STATUS_CODES } from "node:http";

export type Answer =
  /** An HTTP error with a Status. `retryAfter` is in seconds. */
  | { status: number; retryAfter?: number; reason?: string; message?: string }
  /** A 200 that ends with no event. */
  | { watch: "empty" }
  /** A 200 that ends after one `ERROR` event. */
  | { watch: "error"; status: number };

const REASONS: Readonly<Record<number, string>> = {
  410: "Expired",
  413: "RequestEntityTooLarge",
  422: "Invalid",
  500: "InternalError",
  504: "Timeout",
};

function statusOf({ status, retryAfter, reason, message }: Exclude<Answer, { watch: string }>): object {
  return {
    apiVersion: "v1",
    kind: "Status",
    metadata: {},
    status: "Failure",
    code: status,
    reason: reason ?? REASONS[status] ?? STATUS_CODES[status]?.replaceAll(" ", ""),
    message: message ?? `The fault proxy answered ${status}`,
    details: retryAfter === undefined ? undefined : { retryAfterSeconds: retryAfter },
  };
}

export function render(answer: Answer): { status: number; headers: OutgoingHttpHeaders; body: string } {
  const headers: OutgoingHttpHeaders = { "content-type": "application/json" };
  if ("watch" in answer) {
    const body =
      answer.watch === "empty" ? "" : `${JSON.stringify({ type: "ERROR", object: statusOf(answer) })}\n`;
    return { status: 200, headers, body };
  }
  if (answer.retryAfter !== undefined) headers["retry-after"] = String(answer.retryAfter);
  return { status: answer.status, headers, body: JSON.stringify(statusOf(answer)) };
}
