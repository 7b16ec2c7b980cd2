import { ApiError, type ApiErrorDetails, isRecord, type StatusCause } from "@keelson/core";

/** What a request was about. */
export type Subject = Pick<ApiErrorDetails, "verb" | "resource" | "namespace" | "objectName">;

/** A 404 for the resource as a whole, which says nothing about any object. */
export class NotServedError extends ApiError {
  constructor(details: ApiErrorDetails) {
    super(details);
    const advice = `the server does not serve ${details.resource}; install its CustomResourceDefinition`;
    if (!this.message.includes(advice)) this.message += ` (${advice})`;
  }
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function causesOf(causes: unknown): StatusCause[] {
  return (Array.isArray(causes) ? causes : []).filter(isRecord).map(({ reason, message, field }) => ({
    reason: textOf(reason),
    message: textOf(message),
    field: textOf(field),
  }));
}

export function refusalFromStatus(
  subject: Subject,
  status: unknown,
  code?: number,
  retryAfter?: number,
): ApiError {
  const fields = isRecord(status) ? status : {};
  const about = isRecord(fields.details) ? fields.details : {};
  const details: ApiErrorDetails = {
    ...subject,
    code: code ?? (typeof fields.code === "number" ? fields.code : 500),
    reason: textOf(fields.reason) ?? "",
    serverMessage: textOf(fields.message),
    causes: causesOf(about.causes),
    retryAfterSeconds:
      retryAfter ?? (typeof about.retryAfterSeconds === "number" ? about.retryAfterSeconds : undefined),
  };
  // The server names an object that it looked for and missed.
  const unserved = details.code === 404 && !about.name && !subject.resource.startsWith("/");
  return unserved ? new NotServedError(details) : new ApiError(details);
}

/** The body is a Status, or plain text from the server's router or a gateway. */
export function refusalFromBody(subject: Subject, body: string, code: number, retryAfter?: number): ApiError {
  let status: unknown;
  try {
    status = JSON.parse(body);
  } catch {
    status = { message: body.trim().slice(0, 2048) };
  }
  return refusalFromStatus(subject, status, code, retryAfter);
}
