import { ReconcileError } from "@keelson/operator";

export type Reason =
  | "AuthenticationFailed"
  | "DatabaseMissing"
  | "InsufficientPrivilege"
  | "InvalidName"
  | "InvalidServerUrl"
  | "NameTaken"
  | "RoleInUse"
  | "ServerError"
  | "ServerUnreachable";

/** No watch tells when a server is mended, so the retry comes soon. There is no cause: it could quote a secret. */
export function failure(reason: Reason, message: string): ReconcileError {
  return new ReconcileError(message, { reason, retryAfter: "5s" });
}
