import { isRecord, type JsonPatchOperation, stringifyJson } from "@keelson/core";
import type { AdmissionRequest } from "./context.ts";
import type { Denial } from "./denial.ts";

const API_VERSION = "admission.k8s.io/v1";

export interface Decision {
  denial?: Denial;
  patch?: readonly JsonPatchOperation[];
  warnings?: readonly string[];
}

export function uidOf(review: unknown): string | undefined {
  const uid = isRecord(review) && isRecord(review.request) ? review.request.uid : undefined;
  return typeof uid === "string" && uid !== "" ? uid : undefined;
}

/** The uid of a review that cannot be parsed. The API server writes it first in the request. */
export function uidAtStartOf(text: string): string | undefined {
  return /"request"\s*:\s*\{\s*"uid"\s*:\s*"([-\w]+)"/.exec(text.slice(0, 1024))?.[1];
}

/** The request, or what is wrong with the review. */
export function requestOf(review: unknown): AdmissionRequest | string {
  if (!isRecord(review) || review.apiVersion !== API_VERSION || review.kind !== "AdmissionReview") {
    return `The body must be an AdmissionReview of ${API_VERSION}`;
  }
  const { request } = review;
  if (!isRecord(request) || uidOf(review) === undefined) return "The review has no request.uid";
  if (
    typeof request.operation !== "string" ||
    !/^(?:CREATE|UPDATE|DELETE|CONNECT)$/.test(request.operation)
  ) {
    return "The review's request.operation must be CREATE, UPDATE, DELETE or CONNECT";
  }
  const subject = request.operation === "DELETE" ? "oldObject" : "object";
  const missing = ["kind", "resource", "userInfo", subject].find((field) => !isRecord(request[field]));
  return missing ? `The review has no request.${missing}` : (request as unknown as AdmissionRequest);
}

export function answerOf(uid: string, { denial, patch = [], warnings = [] }: Decision): object {
  const status = denial && {
    status: "Failure",
    code: denial.code,
    reason: denial.reason,
    message: denial.message,
  };
  const change = patch.length > 0 && {
    patchType: "JSONPatch",
    patch: Buffer.from(stringifyJson(patch)).toString("base64"),
  };
  return {
    apiVersion: API_VERSION,
    kind: "AdmissionReview",
    response: { uid, allowed: !denial, status, ...change, ...(warnings.length > 0 && { warnings }) },
  };
}
